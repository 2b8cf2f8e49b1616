// What `headrace.auto` needs of the engine and of the system.

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

#include "headrace/datasets/codecs/image/sound_jpeg.h"
#include "headrace/datasets/transforms/replay.h"
#include "headrace/tools/python/bindings/arrays.h"
#include "headrace/tools/python/bindings/bindings.h"
#include "headrace/tools/python/bindings/errors.h"
#include "headrace/tools/python/bindings/values.h"
#include "headrace/tools/python/bindings/work.h"

namespace headrace::python {

namespace {

std::string_view ToView(nb::handle bytes) {
  const auto held = nb::cast<nb::bytes>(bytes);
  return {held.c_str(), held.size()};
}

nb::object SoundJpegShape(nb::handle file) {
  const std::optional<SampleSpec> spec = internal::SoundJpegSpec(ToView(file));
  if (!spec) return nb::none();
  return nb::make_tuple(spec->channels(), spec->height(), spec->width());
}

// `source` is a [C,H,W] array, or a file's bytes and whether it is grey.
// `steps` has a name and a dict of arguments for each.
void ReplayInto(nb::handle source, const nb::list& steps, const Tensor& out) {
  std::vector<Call> calls;
  calls.reserve(steps.size());
  for (const nb::handle step : steps) {
    Args& args = calls.emplace_back(Call{ToText(step[0])}).args;
    for (const auto& [name, value] : nb::cast<nb::dict>(step[1])) {
      // ToValue() would take a table's bytes for a path.
      args.emplace_back(ToText(name), nb::isinstance<nb::bytes>(value)
                                          ? Value(ToView(value))
                                          : ToValue(value, "an argument"));
    }
  }
  BorrowedTensor pixels;
  internal::ReplaySource input;
  if (nb::isinstance<nb::tuple>(source)) {
    input =
        internal::FileToReplay{ToView(source[0]), nb::cast<bool>(source[1])};
  } else {
    pixels = Borrow(source, "source");
    input = pixels.tensor;
  }
  Check(WithoutGil([&] { return internal::Replay(input, calls, out); }));
}

nb::object ReplayToBytes(nb::handle source, const nb::list& steps,
                         int64_t channels, int64_t height, int64_t width) {
  nb::object bytes =
      Own(PyBytes_FromStringAndSize(nullptr, channels * height * width));
  ReplayInto(source, steps,
             Unwrap(Tensor::Wrap(PyBytes_AsString(bytes.ptr()), DType::kUInt8,
                                 {channels, height, width},
                                 {1, width * channels, channels})));
  return bytes;
}

// A view of a tensor's float32 memory, which the caller keeps alive. The
// strides count elements. `tensor.numpy()` would forbid resizing the tensor
// ever after, and DLPack takes ten times as long.
nb::object ViewFloats(uintptr_t address, const nb::tuple& sizes,
                      const nb::tuple& steps) {
  Shape shape;
  Strides strides;
  for (size_t i = 0; i < sizes.size(); ++i) {
    shape.push_back(nb::cast<int64_t>(sizes[i]));
    strides.push_back(nb::cast<int64_t>(steps[i]) * SizeOf(DType::kFloat32));
  }
  return ToNumpy(Unwrap(Tensor::Wrap(std::bit_cast<void*>(address),
                                     DType::kFloat32, shape, strides)));
}

[[noreturn]] void RaiseErrno() {
  PyErr_SetFromErrno(PyExc_OSError);
  throw nb::python_error();
}

// Python lacks memfd_create where it was built for an old C library.
int NewMemoryFile() {
  constexpr unsigned kCloseOnExec = 1;
  const auto file = syscall(SYS_memfd_create, "headrace", kCloseOnExec);
  if (file < 0) RaiseErrno();
  return static_cast<int>(file);
}

// Python's mmap would keep a descriptor open for each batch that is kept.
nb::object MapShared(int file, int64_t size, bool populates) {
  void* const data = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                          MAP_SHARED | (populates ? MAP_POPULATE : 0), file, 0);
  if (data == MAP_FAILED) RaiseErrno();
  std::shared_ptr<void> owner(data, [size](void* at) { munmap(at, size); });
  return ToNumpy(
      Unwrap(Tensor::Wrap(data, DType::kUInt8, {size}, {1}, std::move(owner))));
}

}  // namespace

void BindAuto(nb::module_& module) {
  module.def("sound_jpeg_shape", SoundJpegShape);
  module.def("replay",
             [](nb::handle source, const nb::list& steps, nb::handle out) {
               ReplayInto(source, steps, BorrowOutput(out, "out").tensor);
             });
  module.def("replay_to_bytes", ReplayToBytes);
  module.def("view_floats", ViewFloats);
  module.def("new_memory_file", NewMemoryFile);
  module.def("map_shared", MapShared);
}

}  // namespace headrace::python
