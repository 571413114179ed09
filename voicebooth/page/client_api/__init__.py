"""The named endpoints for `gradio_client`.

Gradio only describes them. Its own server would fetch any URL that is given as a file, cache
every input and result where a path is enough to read them, and let anyone cancel an event. So the
few routes that its clients use are answered here, and the others are closed.
"""
