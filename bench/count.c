/*
 * A QEMU plugin that counts how often each translated block runs. At exit it writes a line for each to the
 * file that its `out=` argument names: the block's address, its instructions, and its runs.
 *
 * Debian does not ship the plugin header, so the few calls that are used are declared here.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*callback)(uint64_t, void *));
void qemu_plugin_register_vcpu_tb_exec_cb(void *block, void (*callback)(unsigned, void *), int flags, void *data);
void qemu_plugin_register_atexit_cb(uint64_t id, void (*callback)(uint64_t, void *), void *data);
size_t qemu_plugin_tb_n_insns(const void *block);
uint64_t qemu_plugin_tb_vaddr(const void *block);

int qemu_plugin_version = PLUGIN_VERSION;

static struct count {
  unsigned long long address, instructions, runs;
  struct count *next;
} *counts;

static void on_run(unsigned cpu, void *count) { ((struct count *)count)->runs++; }

static void on_translation(uint64_t id, void *block) {
  struct count *count = malloc(sizeof *count);
  *count = (struct count){qemu_plugin_tb_vaddr(block), qemu_plugin_tb_n_insns(block), 0, counts};
  qemu_plugin_register_vcpu_tb_exec_cb(block, on_run, 0, counts = count);
}

static void report(uint64_t id, void *file) {
  for (struct count *count = counts; count; count = count->next)
    fprintf(file, "%llu %llu %llu\n", count->address, count->instructions, count->runs);
  fclose(file);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv) {
  FILE *file = argc == 1 && !strncmp(argv[0], "out=", 4) ? fopen(argv[0] + 4, "w") : NULL;
  if (!file) return 1;
  qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
  qemu_plugin_register_atexit_cb(id, report, file);
  return 0;
}
