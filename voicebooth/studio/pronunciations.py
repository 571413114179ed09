"""Each person's pronunciation list: what an entry may hold, and where it is kept."""

import time
import unicodedata

import regex

from voicebooth.core.errors import Conflict, Forbidden, InvalidInput, NotFound
from voicebooth.core.limits import Limits
from voicebooth.core.people import HOW_TO_GET_A_KEY, Person
from voicebooth.core.text import PRONUNCIATION_MARKUP
from voicebooth.reading.pronunciations import Pronunciation
from voicebooth.studio.script.characters import cleaned
from voicebooth.studio.script.tags import TAG
from voicebooth.studio.storage.database import Database

LONGEST_ENTRY = 100

_NAMES = {"word": "The word", "say": "The way to say it"}
# Tabs and line ends count as spaces.
_UNREADABLE = regex.compile(r"(?![\t\n\r])[\p{Cc}\p{Cs}]")
# Unicode counts these as punctuation, but a reader says them.
_SAYABLE = regex.compile(r"[\p{L}\p{N}\p{S}%‰&@#*/\\_§¶†‡％＆＠＃＊／]")
_PHONEMES = regex.compile(r"\[\[ ?[^\[\] ][^\[\]]*\]\]")
_PART_OF_MARKUP = regex.compile(r"\[\[|\]\]|<.*\||\|.*>")


class PronunciationStore:
    """Nobody's list is seen by anyone else, or applies to them. Calls block."""

    def __init__(self, database: Database, limits: Limits) -> None:
        self._database = database
        self._limits = limits

    def of(self, person: Person) -> list[Pronunciation]:
        query = "SELECT word, say FROM pronunciations WHERE person = ? ORDER BY word"
        return [Pronunciation(*row) for row in self._database.glance(query, person.id)]

    def find(self, person: Person, search: str = "") -> list[Pronunciation]:
        """The entries that hold `search` on either side, in alphabetical order."""
        wanted = _folded(_tidied(search))
        found = [e for e in self.of(person) if wanted in _folded(f"{e.word}\n{e.say}")]
        return sorted(found, key=lambda entry: _folded(entry.word))

    def add(
        self, person: Person, word: str, say: str
    ) -> tuple[Pronunciation, Pronunciation | None]:
        """The entry as it is kept, and the one that it replaced if the word was listed."""
        entry = checked_entry(word, say)
        return entry, self._put(person, [entry]).get(entry.word)

    def merge(self, person: Person, entries: list[Pronunciation]) -> str:
        """Add them all or none, and say what came of it."""
        old = self._put(person, entries)
        new = sum(entry.word not in old for entry in entries)
        same = sum(old.get(entry.word) == entry for entry in entries)
        return f"Added {new:,}, replaced {len(entries) - new - same:,}, and had {same:,} already."

    def _put(self, person: Person, entries: list[Pronunciation]) -> dict[str, Pronunciation]:
        """Returns the list as it was."""
        if person.is_keyless:
            raise Forbidden(
                "A request without a key cannot keep a pronunciation list, because the next one "
                f"would not be known as yours. {HOW_TO_GET_A_KEY}"
            )
        most = self._limits.pronunciations_for(person)
        with self._database.writing() as db:
            rows = db.execute("SELECT word, say FROM pronunciations WHERE person = ?", (person.id,))
            old = {word: Pronunciation(word, say) for word, say in rows}
            if len(old.keys() | {entry.word for entry in entries}) > max(most, len(old)):
                raise Conflict(
                    f"Your pronunciation list is full at {most:,} entries. Remove some first.",
                    advice="VOICEBOOTH_MAX_PRONUNCIATIONS sets this limit.",
                ).told_to(person)
            db.executemany(
                "INSERT OR REPLACE INTO pronunciations VALUES (?, ?, ?, ?)",
                [(person.id, entry.word, entry.say, time.time()) for entry in entries],
            )
        return old

    def remove(self, person: Person, word: str) -> Pronunciation:
        word = _checked("word", word)
        query = "DELETE FROM pronunciations WHERE person = ? AND word = ? RETURNING word, say"
        old = self._database.change(lambda db: db.execute(query, (person.id, word)).fetchall())
        if not old:
            alike = [e.word for e in self.of(person) if _folded(e.word) == _folded(word)]
            hint = f" It has “{alike[0]}”." if alike else ""
            raise NotFound(f"“{word}” is not in your pronunciation list.{hint}", param="word")
        return Pronunciation(*old[0])


def checked_entry(word: str, say: str) -> Pronunciation:
    return Pronunciation(_checked_word(word), _checked_say(say))


def _checked_word(word: str) -> str:
    word = _checked("word", word)
    if _PART_OF_MARKUP.search(word):
        raise InvalidInput(
            "The word holds markup. Give it as it is written in your texts, and put the markup "
            "in the way to say it.",
            param="word",
        )
    return word


def _checked_say(say: str) -> str:
    say = _checked("say", say)
    rest, phonemes = _PHONEMES.subn(" ", say)
    rest, phones = PRONUNCIATION_MARKUP.subn(" ", rest)
    if _PART_OF_MARKUP.search(rest):
        raise InvalidInput(
            "The way to say it has markup that is empty or not closed. Write [[ phonemes ]] or "
            "<word|PHONES>.",
            param="say",
        )
    if phonemes and phones:
        raise InvalidInput(
            "No model follows both [[ phonemes ]] and <word|PHONES>. Use one of them.", param="say"
        )
    return say


def _checked(side: str, typed: str) -> str:
    def refusal(fault: str) -> InvalidInput:
        return InvalidInput(f"{_NAMES[side]} {fault}", param=side)

    if not typed.strip():
        raise refusal("is blank. An entry needs a word, such as Niamh, and a way to say it: Neev.")
    if odd := _UNREADABLE.search(typed):
        raise refusal(f"holds U+{ord(odd[0]):04X}, which is not text. Type it again.")
    if len(text := _tidied(typed)) > LONGEST_ENTRY:
        raise refusal(f"is too long. It can have {LONGEST_ENTRY} characters.")
    if not _SAYABLE.search(text):
        raise refusal("needs a letter, a digit or a symbol. Emoji are never read.")
    if tag := TAG.search(text):
        raise refusal(f"cannot hold a [{tag[1].lower()}] tag. Put the tag in the text itself.")
    return text


def _tidied(typed: str) -> str:
    """Cleaned as a take's text is, or an invisible character would keep a word from matching."""
    text = " ".join(cleaned(typed, "".join(set(typed))).split())
    # Composing is slow on a long run of accents, and makes a text four times shorter at most.
    return unicodedata.normalize("NFC", text[: 4 * LONGEST_ENTRY + 1])


def _folded(text: str) -> str:
    return regex.sub(r"\p{Mn}", "", unicodedata.normalize("NFKD", text)).casefold()
