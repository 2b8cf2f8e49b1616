#include "headrace/datasets/download/curl_transfer.h"
#include "headrace/tools/cli/cli.h"

int main(int argc, char** argv) {
  return headrace::RunCli({argv + 1, argv + argc},
                          {.transfer = headrace::CurlTransfer});
}
