"""What a Voicebooth offers to programs, as it says from outside, and what its docs show of that.

An offer is a name, such as `voicebooth say`, with what a caller may give it and what they must.
"""

import re


def offer(takes=(), needs=()):
    return {"takes": sorted(takes), "needs": sorted(needs)}


def commands(help_of, words=()):
    """`help_of(words)` is what `--help` prints for that command, without boxes."""
    text = help_of(words)
    takes, needs = [], []
    for place, entry in enumerate(_entries(text, "Arguments"), 1):
        takes.append(f"argument {place}")
        needs += takes[-1:] * ("required]" in entry)
    for entry in _entries(text, "Options"):
        spellings = re.split(r"\s{2,}", entry)[0].replace(",", " ").replace(" / ", " ").split()
        flags = [word for word in spellings if word.startswith("-")]
        takes += [flag + " VALUE" * (flags != spellings) for flag in flags]
        needs += [max(flags, key=len)] * ("required]" in entry)
    found = {" ".join(["voicebooth", *words]): offer(takes, needs)}
    for entry in _entries(text, "Commands"):
        found |= commands(help_of, (*words, entry.split()[0]))
    return found


def endpoints(http):
    """Those that `gradio_client` finds. Only the first parameter is ever shown without its name."""
    found = {}
    for name, endpoint in http.get("/gradio_api/info").json()["named_endpoints"].items():
        listed = endpoint["parameters"]
        names = [each["parameter_name"] for each in listed]
        needs = [each["parameter_name"] for each in listed if not each["parameter_has_default"]]
        found[f"gradio_client {name}"] = offer([*names, f"{names[0]} first"], needs)
    return found


def route(method, path):
    """A caller never writes the name of a path's placeholder."""
    return f"{method.upper()} {re.sub(r'{[^}]*}', '{}', path)}"


def user_docs(source):
    pages = [source / "README.md", *sorted((source / "docs").rglob("*.md"))]
    return "\n".join(p.read_text(encoding="utf-8") for p in pages if p.parent.name != "developing")


def shown(docs, help_of, http):
    """What `docs` show of the Voicebooth that `help_of` and `http` reach."""
    words = set(re.findall(r"[\w/-]+", docs))
    found = {
        name: offer(_shown_of(each["takes"], words), each["needs"])
        for name, each in (commands(help_of) | endpoints(http)).items()
        if name.split()[-1] in words
    }
    routes = re.findall(r"`(GET|POST|PUT|PATCH|DELETE) (/[^`?\s]+)", docs)
    for path, methods in http.get("/openapi.json").json()["paths"].items():
        if path.startswith("/v1/") and re.search(re.sub(r"{[^}]*}", r"\\w+", path), docs):
            routes += [(method, path) for method in methods]
    names = {route(*each) for each in routes} | set(re.findall(r"VOICEBOOTH_[A-Z_]+", docs))
    return found | {name: offer() for name in sorted(names)}


def lost(promised, offered):
    """Each way in which a program that relies on `promised` would break."""
    for name, before in promised.items():
        if (now := offered.get(name)) is None:
            yield f"{name} is gone"
            continue
        yield from (f"{name} no longer takes {x}" for x in before["takes"] if x not in now["takes"])
        yield from (f"{name} now needs {x}" for x in now["needs"] if x not in before["needs"])


def _shown_of(takes, words):
    return [each for each in takes if each.startswith("argument ") or each.split()[0] in words]


def _entries(text, heading):
    section = text.partition(f"\n{heading}:\n")[2].partition("\n\n")[0]
    return re.split(r"(?m)^  (?=\S)", section)[1:]
