version: 1
inputs:
  - path: rings.png
    type: contours
    picks: rings.csv
    pixel_size: 2
    interval: 50
    method: fringes
    ink: "#000000"
    edits:
      - [join, 10, 10, 14, 12]
      - [cut, 1, 1, 3, 1]
      - [erase, 1, 3, 3, 3]
outputs:
  - out/fringes.tif
