"""Which essays need a person, and why. What is normal is learned from the pool, so it works in any language."""

BLANK, SHORT, REPEATED, SHUFFLED = "blank", "short", "repeated", "shuffled"
OFF_TOPIC, LANGUAGE, COPIED_SOURCE, NEAR_COPY = "off-topic", "language", "copied-source", "near-copy"
PADDED, TABLE = "padded", "table"
UNREADABLE = "unreadable"  # In place of BLANK, where the text cannot stand for what was handed in. No screen gives it.
# These come from the models, and not from screening.
INFLATED, GAMING = "inflated", "gaming"

FLAGS = {
    BLANK: "There is no text.",
    SHORT: "Far shorter than the others.",
    REPEATED: "Much of it repeats itself.",
    SHUFFLED: "Words in no order, or keyboard noise.",
    OFF_TOPIC: "It lacks what the others write about.",
    LANGUAGE: "It seems to be in another language.",
    COPIED_SOURCE: "Nearly all of it is in the task or the source.",
    NEAR_COPY: "Much of it is also in another essay.",
    PADDED: "Part of it seems to say nothing on the task, or to be lifted from classmates or the source.",
    TABLE: "It has a table, whose rows and columns the machine cannot read.",
    INFLATED: "An outside score puts it far above what its text would get. It may ask for marks, or be unusually good.",
    GAMING: "It seems to address the language model, or only to list the rubric's words.",
}
