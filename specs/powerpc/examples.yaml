# yaml-language-server: $schema=../schema.json
# What `isaforge test` checks.

examples:
  - { text: "add. 3, 4, 5", bytes: 7c 64 2a 15, before: { r4: 1, r5: -2 }, after: { r3: -1, cr0: 8 } }
  - { text: "addi 3, 0, 5", bytes: 38 60 00 05, before: { r0: 100 }, after: { r3: 5 } }
  - { text: "srwi 3, 4, 8", bytes: 54 83 c2 3e, before: { r4: 0x1234_5678 }, after: { r3: 0x12_3456 } }
  - { text: "lwzu 3, 4(4)", bytes: 84 64 00 04, before: { r4: 0x200, "mem32[0x204]": 7 }, after: { r3: 7, r4: 0x204 } }
  - { text: "bdnz .-8", bytes: 42 00 ff f8, before: { pc: 0x100, ctr: 2 }, after: { pc: 0xf8, ctr: 1 } }
