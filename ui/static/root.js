// Runs before Gradio's scripts. Only the browser knows under what prefix a proxy has put the page.
window.gradio_config.root = new URL(".", location.href).href.slice(0, -1);
