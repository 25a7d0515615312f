/* A first-fit allocator. Free blocks are listed in the order of their addresses, and neighbours are joined. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "runtime.h"

/* The header of a block, and the unit in which sizes are counted. */
typedef struct __attribute__((aligned)) Block {
  size_t units;
  struct Block *next;
} Block;

static Block *free_blocks;

REPLACEABLE void free(void *memory) {
  if (memory == NULL) return;
  Block *block = (Block *)memory - 1, *before = NULL, *after = free_blocks;
  for (; after && after < block; after = after->next) before = after;
  block->next = after;
  if (block + block->units == after) block->units += after->units, block->next = after->next;
  if (before == NULL) free_blocks = block;
  else if (before + before->units != block) before->next = block;
  else before->units += block->units, before->next = block->next;
}

static Block *grow(size_t units) {
  uintptr_t start = ((uintptr_t)__heap_end(NULL) + sizeof(Block) - 1) / sizeof(Block) * sizeof(Block);
  uintptr_t end = start + units * sizeof(Block);
  if (end < start || (uintptr_t)__heap_end((char *)end) != end) return NULL;
  return (Block *)start;
}

REPLACEABLE void *malloc(size_t size) {
  if (size > PTRDIFF_MAX) return errno = ENOMEM, NULL;
  size_t units = (size + sizeof(Block) - 1) / sizeof(Block) + 1;
  Block **link = &free_blocks, *block;
  while (*link && (*link)->units < units) link = &(*link)->next;
  if (*link == NULL) block = grow(units);
  else if ((*link)->units == units) block = *link, *link = block->next;
  else block = *link + ((*link)->units -= units);
  if (block == NULL) return errno = ENOMEM, NULL;
  block->units = units;
  return block + 1;
}

REPLACEABLE void *calloc(size_t count, size_t size) {
  if (size != 0 && count > SIZE_MAX / size) return errno = ENOMEM, NULL;
  void *memory = malloc(count * size);
  return memory ? memset(memory, 0, count * size) : NULL;
}

REPLACEABLE void *realloc(void *memory, size_t size) {
  if (memory == NULL) return malloc(size);
  size_t room = (((Block *)memory - 1)->units - 1) * sizeof(Block);
  if (size <= room) return memory;
  void *larger = malloc(size);
  if (larger) memcpy(larger, memory, room), free(memory);
  return larger;
}
