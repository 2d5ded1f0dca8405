version: 1
inputs:
  - &first {path: grid.asc, step: [1, 2], window: [0, 0, 2, 2], crs: "EPSG:32633"}
  - <<: *first
    path: [plain.xyz, "*.asc"]
  - {path: skin.png, type: contours, picks: [[1, 2, 3]], interval: !!float 5, pixel_size: 2}
passes:
  - flatten
  - {type: transform, turn: [0, 90, 0], scale: 2}
  - {type: drape, colors: ["#4f7f52", white], heights: [0, 9]}
outputs: "out/{stem}.glb"
