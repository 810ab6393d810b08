"""Finding faces and describing them with dlib, which is an optional install."""
