"""An equation of Word's (OMML) or LibreOffice's (MathML) on one line, such as `x^2=(a+b)/2`."""

from annotate.files.documents.base import Element, attribute, name_of

# What stands between the parts of each construction.
_SIGNS = {
    **dict.fromkeys(("f", "mfrac"), "/"),
    **dict.fromkeys(("sSup", "msup", "limUpp", "mover"), "^"),
    **dict.fromkeys(("sSub", "msub", "limLow", "munder"), "_"),
    **dict.fromkeys(("sSubSup", "msubsup", "munderover"), "_^"),
}
_SEPARATORS = {"eqArr": "; ", "m": "; ", "mtable": "; ", "mr": ", ", "mtr": ", ", "func": " "}


def linear(element: Element) -> str:
    name = name_of(element)
    if name in ("t", "mi", "mn", "mo", "mtext"):
        return element.text or ""
    strike = element.find("{*}rPr/{*}strike")
    if name in ("del", "annotation") or (strike is not None and attribute(strike, "val") not in ("0", "false")):
        return ""
    parts = [linear(child) for child in element if not name_of(child).endswith("Pr")]
    if name in _SIGNS:
        return "".join(sign + _grouped(part) for sign, part in zip(["", *_SIGNS[name]], parts, strict=False))
    if name == "d":
        inside = _setting(element, "sepChr", "|").join(parts)
        return _setting(element, "begChr", "(") + inside + _setting(element, "endChr", ")")
    if name == "nary" and len(parts) == 3:
        limits = "".join(sign + _grouped(part) for sign, part in zip("_^", parts, strict=False) if part)
        return f"{_setting(element, 'chr', '∫')}{limits} {parts[2]}"
    if name in ("rad", "mroot") and len(parts) == 2:
        degree, base = parts if name == "rad" else reversed(parts)
        return f"{_grouped(base)}^(1/{degree})" if degree else f"√{_grouped(base)}"
    if name == "msqrt":
        return f"√{_grouped(''.join(parts))}"
    return _SEPARATORS.get(name, "").join(parts)


def _grouped(part: str) -> str:
    is_whole = len(part) == 1 or part.isalpha() or part.replace(".", "").isdecimal()
    return part if is_whole else f"({part})"


def _setting(element: Element, name: str, usual: str) -> str:
    value = attribute(element.find(f"{{*}}{name_of(element)}Pr/{{*}}{name}"), "val")
    return usual if value is None else value
