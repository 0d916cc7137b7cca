version: v2
modules:
  - path: src/main/proto
lint:
  use:
    - STANDARD
    - COMMENTS
