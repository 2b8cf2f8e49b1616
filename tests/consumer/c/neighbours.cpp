// Uses the system's Abseil, libjpeg and oneTBB beside libheadrace.so, and
// writes what serve.c does.

#include <absl/strings/str_cat.h>
#include <dlpack/dlpack.h>
#include <headrace.h>
#include <oneapi/tbb/parallel_for.h>

#include <cstdio>
#include <cstring>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

// This needs <cstdio> first.
#include <jpeglib.h>

namespace {

unsigned WidthOf(const std::string& file) {
  jpeg_decompress_struct info;
  jpeg_error_mgr errors;
  info.err = jpeg_std_error(&errors);
  jpeg_create_decompress(&info);
  jpeg_mem_src(&info, reinterpret_cast<const unsigned char*>(file.data()),
               file.size());
  jpeg_read_header(&info, TRUE);
  const unsigned width = info.image_width;
  jpeg_destroy_decompress(&info);
  return width;
}

// Reads the tensors as DLPack's own.
std::string BytesOf(const headrace_result* result) {
  static_assert(sizeof(DLTensor) == sizeof(headrace_tensor));
  std::string all;
  for (size_t i = 0; i < headrace_result_count(result); ++i) {
    DLTensor tensor;
    std::memcpy(&tensor, headrace_result_tensor(result, i), sizeof tensor);
    if (tensor.device.device_type != kDLCPU ||
        (i == 0 && tensor.dtype.code != kDLFloat))
      return "";
    absl::StrAppend(&all, std::string(static_cast<const char*>(tensor.data),
                                      tensor.shape[0] * tensor.strides[0] *
                                          tensor.dtype.bits / 8));
  }
  return all;
}

}  // namespace

int main(int, char** argv) {
  std::ifstream in(argv[2], std::ios::binary);
  const std::string file(std::istreambuf_iterator<char>(in), {});
  headrace_transform* transform = nullptr;
  if (headrace_transform_from_pretrained(argv[1], nullptr, nullptr, &transform))
    return 1;
  std::vector<std::string> answers(8);
  oneapi::tbb::parallel_for(size_t{0}, answers.size(), [&](size_t i) {
    const headrace_image image = {file.data(), file.size()};
    headrace_result* result = nullptr;
    if (WidthOf(file) > 0 &&
        !headrace_process(transform, &image, 1, nullptr, &result))
      answers[i] = BytesOf(result);
    headrace_result_free(result);
  });
  if (answers != std::vector(answers.size(), answers[0])) return 1;
  std::fwrite(answers[0].data(), 1, answers[0].size(), stdout);
}
