// The API reference at /docs.

/** @type {WeakMap<Blob, string>} */
const addresses = new WeakMap();

/**
 * Swagger UI points its player at the request's address, which answers only a POST.
 * @param {unknown} Original
 * @param {{ React: { createElement: (type: unknown, props: object) => unknown } }} system
 */
const playingTheReply =
  (Original, { React }) =>
  (/** @type {{ content: unknown }} */ props) => {
    const { content } = props;
    if (!(content instanceof Blob)) return React.createElement(Original, props);
    if (!addresses.has(content)) addresses.set(content, URL.createObjectURL(content));
    return React.createElement(Original, { ...props, url: addresses.get(content) });
  };

Reflect.get(
  window,
  "SwaggerUIBundle",
)({
  url: "openapi.json",
  dom_id: "#swagger-ui",
  deepLinking: true,
  validatorUrl: null,
  tryItOutEnabled: true,
  plugins: [() => ({ wrapComponents: { responseBody: playingTheReply } })],
});
