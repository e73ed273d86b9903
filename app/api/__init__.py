"""The routes: our own, the page, and the protocols of DeepL and LibreTranslate."""
