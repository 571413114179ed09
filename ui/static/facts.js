// What the server wrote into the page about its forms and models.

export const facts = JSON.parse(document.getElementById("vb-facts").textContent);
