// Device printf with many formats, and linked lists built with device malloc and freed by a later
// kernel.
// also: -arch=sm_75
#include "tests/support/cuda/seeded_data.h"

struct Node {
  Node* next;
  int value;
};

__global__ void formats(int i, i64 big, float f, double d) {
  printf("plain text and 100%% literal\n");
  printf("int: [%d] [%6d] [%-6d] [%06d] [%+d] [%i]\n", i, i, i, i, -i, i);
  printf("unsigned: [%u] [%x] [%#X] [%o] [%hu]\n", u32(i), u32(i), 48879u, 511u,
         static_cast<unsigned short>(i));
  printf("wide: [%lld] [%llu] [%016llx] [%ld]\n", big, u64(big), u64(big), long(big / 3));
  printf("float: [%f] [%.2f] [%10.3f] [%e] [%g]\n", f, f, -f, f, f);
  printf("double: [%.15f] [%E] [%G] [%.0f]\n", d, d * 1024, d / 1048576, d);
  printf("text: [%c%c] [%s] [%8s] [%-8s] [%.3s]\n", 'o', 'k', "margay", "cat", "cat", "ocelot");
  printf("mixed: %c %lld %d %f %s %u\n", 'z', big, i, d, i < 0 ? "negative" : "positive", 7u);
}

__global__ void build(Node** heads) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  Node* head = nullptr;
  for (int k = 0; k <= t % 6; k++) {
    Node* node = static_cast<Node*>(malloc(sizeof(Node) + 8 * k));
    if (!node) break;
    *node = {head, t * 10 + k};
    head = node;
  }
  heads[t] = head;
}

__global__ void consume(Node** heads, u32* out, int n) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  u32 digest = 0;
  for (Node* node = heads[n - 1 - t]; node;) {
    Node* next = node->next;
    digest = digest * 31 + node->value;
    free(node);
    node = next;
  }
  out[t] = digest;
  if (t == 42) printf("thread %d of block %d: digest %u\n", threadIdx.x, blockIdx.x, digest);
}

int main() {
  printf("host before\n");
  fflush(stdout);
  formats<<<1, 1>>>(-273, -1234567890123ll, 3.14159f, 2.718281828459045);
  finish();
  printf("host after\n");
  const int n = 120;
  Buffer<Node*> heads(n);
  Buffer<u32> digests(n);
  fflush(stdout);
  build<<<3, 40>>>(heads.ptr);
  consume<<<4, 30>>>(heads.ptr, digests.ptr, n);
  printHash("lists", digests.read());
}
