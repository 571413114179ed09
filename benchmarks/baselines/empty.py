"""A Gradio app with one button that does nothing."""

import argparse

import gradio as gr


def serve(page, port):
    """With no web fonts and no server-side rendering, like ours."""
    theme = gr.themes.Default(font=["sans-serif"], font_mono=["monospace"])
    page.launch(server_name="127.0.0.1", server_port=port, theme=theme, ssr_mode=False)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int)
    with gr.Blocks(analytics_enabled=False) as page:
        gr.Button("Speak")
    serve(page, parser.parse_args().port)


if __name__ == "__main__":
    main()
