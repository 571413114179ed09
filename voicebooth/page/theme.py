"""The page's colours and type. System fonts only, so that it asks no other site for anything."""

import gradio as gr

_SANS = ("Inter", "ui-sans-serif", "system-ui", "-apple-system", "Segoe UI", "sans-serif")
_MONO = ("ui-monospace", "SFMono-Regular", "Menlo", "Consolas", "monospace")

# Each of Gradio's variables, as one of ours from base.css, which knows light and dark.
_COLOURS = {
    "body_background_fill": "var(--vb-page)",
    "body_text_color": "var(--vb-ink)",
    "body_text_color_subdued": "var(--vb-muted)",
    "background_fill_primary": "var(--vb-card)",
    "background_fill_secondary": "var(--vb-well)",
    "border_color_primary": "var(--vb-line)",
    "block_background_fill": "transparent",
    "block_title_text_color": "var(--vb-ink)",
    "block_info_text_color": "var(--vb-muted)",
    "input_background_fill": "var(--vb-card)",
    "input_border_color": "var(--vb-line)",
    "input_border_color_focus": "var(--vb-accent)",
    "slider_color": "var(--vb-accent)",
    "checkbox_background_color_selected": "var(--vb-accent)",
    "checkbox_border_color_selected": "var(--vb-accent)",
    "checkbox_label_background_fill": "var(--vb-card)",
    "checkbox_label_background_fill_hover": "var(--vb-well)",
    "checkbox_label_background_fill_selected": "var(--vb-accent-wash)",
    "checkbox_label_border_color": "var(--vb-line)",
    "checkbox_label_border_color_selected": "var(--vb-accent)",
    "checkbox_label_text_color_selected": "var(--vb-ink)",
    "button_primary_background_fill": "var(--vb-accent)",
    "button_primary_background_fill_hover": "var(--vb-accent-hover)",
    "button_primary_text_color": "var(--vb-on-accent)",
    "button_secondary_background_fill": "var(--vb-well)",
    "button_secondary_background_fill_hover": "var(--vb-line)",
    "button_secondary_text_color": "var(--vb-ink)",
}


def theme() -> gr.themes.Base:
    base = gr.themes.Base(
        primary_hue="orange",
        secondary_hue="orange",
        neutral_hue="stone",
        radius_size="lg",
        font=[gr.themes.Font(name) for name in _SANS],
        font_mono=[gr.themes.Font(name) for name in _MONO],
    )
    return base.set(
        **_COLOURS,
        **{f"{name}_dark": colour for name, colour in _COLOURS.items()},
        color_accent="var(--vb-accent)",
        block_border_width="0px",
        block_border_width_dark="0px",
        block_padding="0px",
        block_radius="0px",
        block_shadow="none",
        block_title_text_weight="600",
        input_border_width="1px",
        input_radius="10px",
        checkbox_label_border_width="1px",
        checkbox_label_padding="6px 12px",
        checkbox_label_gap="6px",
    )
