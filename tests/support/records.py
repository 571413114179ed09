"""Reading a file of lines that another process may be adding to."""


def whole_lines(path):
    """Even one `write` can be read in part, where it crosses a page of the file."""
    return path.read_text(errors="replace").split("\n")[:-1] if path.exists() else []
