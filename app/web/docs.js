// Swagger UI, on the description that this service gives of itself.

const description = await (await fetch("openapi.json")).json();
// The browser knows the service's address better than a service behind a proxy does.
const servers = [{ url: document.baseURI.replace(/\/$/, "") }];

globalThis.SwaggerUIBundle({
  dom_id: "#docs",
  spec: { ...description, servers },
  tryItOutEnabled: true,
  validatorUrl: null,
});
