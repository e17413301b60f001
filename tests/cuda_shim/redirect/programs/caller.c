// Prints triangle(10) from what it is linked with, then plugin(20) from each library named.
#include <dlfcn.h>
#include <stdio.h>

int triangle(int count);

int main(int argc, char** argv) {
  printf("%d\n", triangle(10));
  for (int i = 1; i < argc; ++i) {
    void* library = dlopen(argv[i], RTLD_NOW);
    if (library == NULL) return 1;
    int (*plugin)(int) = (int (*)(int))dlsym(library, "plugin");
    printf("%d\n", plugin(20));
    dlclose(library);
  }
  return 0;
}
