# yaml-language-server: $schema=../schema.json
# What `isaforge test` checks.

examples:
  - { text: "addu $2, $4, $5", bytes: 00 85 10 21, before: { r4: 1, r5: 2 }, after: { r2: 3 } }
  - { text: "multu $4, $5", bytes: 00 85 00 19, before: { r4: 0x8000_0000, r5: 6 }, after: { hi: 3, lo: 0 } }
  - { text: "ext $2, $4, 4, 8", bytes: 7c 82 39 00, before: { r4: 0x1234_5678 }, after: { r2: 0x67 } }
  - { text: "lh $2, 2($4)", bytes: 84 82 00 02, before: { r4: 0x200, "mem32[0x200]": 0x1234_8000 }, after: { r2: -0x8000 } }
  - { text: "li $2, 0x12345678", after: { r2: 0x1234_5678 } }
