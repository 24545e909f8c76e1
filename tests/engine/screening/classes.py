"""Made-up classes that write on the water cycle, in Spanish and in Chinese. All of it is model-written."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Tongue:
    """A sentence takes a phrase from each of the `slots`."""

    slots: tuple[str, ...]
    space: str
    stop: str
    filler: str
    elsewhere: str
    keywords: str

    def essays(self, count, seed):
        rng = np.random.default_rng(seed)
        return [self.space.join(self._sentence(rng) for _ in range(rng.integers(3, 9))) for _ in range(count)]

    def _sentence(self, rng):
        return self.space.join(rng.choice(slot.split("|")) for slot in self.slots) + self.stop


SPANISH = Tongue(
    slots=(
        "Primero|Después|En verano|Cada mañana|Con el calor|Por la noche|En el experimento|Según el texto|Al final",
        "el agua del océano|el vapor|la humedad|la lluvia|el hielo de la montaña|la nieve|el agua del río|la niebla",
        "se evapora|se condensa|sube a la atmósfera|forma las nubes|vuelve al suelo|se enfría|llega a los lagos",
        "porque el sol calienta|cuando baja la temperatura|gracias al viento|poco a poco|y el ciclo continúa|otra vez",
    ),
    space=" ",
    stop=".",
    filler=(
        "Este es un asunto muy importante que merece nuestra atención. Hay muchas opiniones distintas y todas tienen "
        "su valor. Conviene pensarlo bien antes de sacar conclusiones. Nadie puede negar que se trata de algo complejo."
    ),
    elsewhere=(
        "Mi abuela prepara tortillas todos los domingos. Sus vecinos vienen a jugar a las cartas en el patio. Mi primo "
        "toca la guitarra hasta muy tarde. Nunca olvidaré aquellas fiestas de mi infancia."
    ),
    keywords=(
        "La atmósfera y el océano temperatura con nubes. Montaña es lluvia para humedad y vapor. El ciclo condensa "
        "experimento de niebla. Sin viento evapora lagos ni temperatura montaña. Nubes océano lluvia atmósfera suelo."
    ),
)
CHINESE = Tongue(
    slots=(
        "首先|然后|夏天的时候|每天早上|天气热时|到了晚上|在实验中|根据课文|最后",
        "海洋里的水|水蒸气|空气中的水分|雨水|高山上的冰|积雪|河里的水|雾气",
        "慢慢蒸发|凝结成水滴|升到大气中|形成云层|落回地面|逐渐冷却|流进湖泊",
        "，因为太阳加热|，这时温度下降|，风也起了作用|，速度不快|，循环就这样继续|，一次又一次",
    ),
    space="",
    stop="。",
    filler="这是一个非常重要的问题，值得我们认真思考。每个人都有自己的看法，各有各的道理。我们不应该急着得出结论。",
    elsewhere="奶奶每个星期天都包饺子。邻居们常来院子里打牌。表哥喜欢弹吉他，总是弹到深夜。我永远忘不了童年的那些聚会。",
    keywords="海洋云层太阳湖泊蒸发实验温度凝结高山循环。地面课文冷却积雪大气水滴加热河里雾气。循环海洋凝结太阳实验湖泊温度云层。",
)
