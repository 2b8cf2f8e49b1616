#include "headrace/datasets/storage/network.h"
#include "headrace/tools/cli/cli.h"

int main(int argc, char** argv) {
  headrace::EnableRemoteStorage();
  return headrace::RunCli({argv + 1, argv + argc});
}
