"""Maps are drawn here: a result becomes a scene, a scene under a view becomes a picture, and that SVG."""
