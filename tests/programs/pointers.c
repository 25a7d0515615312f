/* Pointer chasing: a balanced tree, a chained hash table and a sorted list. */
#include <stdio.h>
#include "random.h"

enum { COUNT = 12000, BUCKETS = 1021 };
struct node { struct node *left, *right; unsigned key; short height; };
static struct node nodes[3 * COUNT], *unused = nodes, *buckets[BUCKETS];

static int height(const struct node *tree) { return tree ? tree->height : 0; }
static struct node *measured(struct node *tree) {
  int left = height(tree->left), right = height(tree->right);
  tree->height = 1 + (left > right ? left : right);
  return tree;
}
static struct node *turnLeft(struct node *tree) {
  struct node *top = tree->right;
  tree->right = top->left, top->left = measured(tree);
  return measured(top);
}
static struct node *turnRight(struct node *tree) {
  struct node *top = tree->left;
  tree->left = top->right, top->right = measured(tree);
  return measured(top);
}

NOINLINE struct node *insert(struct node *tree, unsigned key) {
  if (!tree) return *unused = (struct node){0, 0, key, 1}, unused++;
  if (key < tree->key) tree->left = insert(tree->left, key);
  else tree->right = insert(tree->right, key);
  int lean = height(tree->left) - height(tree->right);
  if (lean > 1 && key >= tree->left->key) tree->left = turnLeft(tree->left);
  if (lean < -1 && key < tree->right->key) tree->right = turnRight(tree->right);
  return lean > 1 ? turnRight(tree) : lean < -1 ? turnLeft(tree) : measured(tree);
}

NOINLINE unsigned walk(const struct node *tree, unsigned sum) {
  return tree ? walk(tree->right, walk(tree->left, sum) * 33 + tree->key) : sum;
}

NOINLINE struct node *intern(unsigned key) {
  struct node **link = &buckets[key % BUCKETS];
  while (*link && (*link)->key != key) link = &(*link)->right;
  if (!*link) (*link = unused++)->key = key;
  return *link;
}

NOINLINE struct node *sorted(struct node *list) {
  if (!list || !list->right) return list;
  struct node *slow = list, *other, *head, **tail = &head;
  for (struct node *fast = list->right; fast && fast->right; fast = fast->right->right) slow = slow->right;
  other = slow->right, slow->right = 0;
  for (list = sorted(list), other = sorted(other); list && other; tail = &(*tail)->right) {
    if (list->key <= other->key) *tail = list, list = list->right;
    else *tail = other, other = other->right;
  }
  *tail = list ? list : other;
  return head;
}

int main(void) {
  struct node *tree = 0, *list = 0;
  unsigned repeats = 0;
  for (int i = 0; i < COUNT; i++) tree = insert(tree, nextRandom());
  for (int i = 0; i < 4 * COUNT; i++) repeats += intern(nextRandom() % COUNT)->height++;
  for (int i = 0; i < COUNT; i++) *unused = (struct node){0, list, nextRandom(), 0}, list = unused++;
  printf("%u %d %u %u\n", walk(tree, 0), tree->height, repeats, walk(sorted(list), 0));
}
