"""Opens the image of a map, or a page of a PDF with its text and its georeference."""
