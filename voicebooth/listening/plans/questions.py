"""The stock questions, as each method words them."""

from voicebooth.listening.methods import Method

QUESTIONS = {
    "naturalness": {
        Method.CMOS: "Which version sounds more natural?",
        Method.MOS: "How natural does this speech sound?",
        Method.MUSHRA: "How natural does each version sound, next to the reference?",
    },
    "likeness": {
        Method.CMOS: "Which version sounds more like the speaker in the reference?",
        Method.MOS: "How well does this voice match the speaker in the reference?",
        Method.MUSHRA: "How well does each version match the speaker in the reference?",
    },
    "emotion": {
        Method.CMOS: "Which version better conveys the feeling in the words?",
        Method.MOS: "How well does the voice convey the feeling in the words?",
        Method.MUSHRA: "How well does each version convey the feeling of the reference?",
        Method.EMOTION: "Which emotion do you hear in the voice?",
    },
}
# In place of those on emotion, where every line asks for one.
TOLD_QUESTIONS = {
    Method.CMOS: "Which version better conveys the emotion that was asked for?",
    Method.MOS: "How well does the voice convey the emotion that was asked for?",
}
