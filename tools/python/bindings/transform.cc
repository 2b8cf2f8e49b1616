#include "headrace/datasets/transforms/transform.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "headrace/tools/python/bindings/arrays.h"
#include "headrace/tools/python/bindings/bindings.h"
#include "headrace/tools/python/bindings/errors.h"
#include "headrace/tools/python/bindings/values.h"
#include "headrace/tools/python/bindings/work.h"

namespace headrace::python {
namespace {

nb::object Apply(const Transform& self, nb::handle image, const nb::tuple& key,
                 nb::handle dtype, nb::handle channels_first) {
  const std::optional<AxisOrder> layout = ToLayout(channels_first);
  const BorrowedTensor input = Borrow(image, "image");
  const SampleKey parsed = ToKey(key);
  const auto wanted = ToParam<std::optional<DType>>(dtype, "dtype");
  return ToNumpy(Unwrap(WithoutGil([&] {
                   return self.Apply(input.tensor, parsed, wanted, layout);
                 })),
                 input.source);
}

nb::tuple SampleOf(const Transform& self, const DatasetHandle& source,
                   const nb::tuple& key) {
  const SampleKey parsed = ToKey(key);
  const Sample sample = Unwrap(WithoutGil([&] {
    return GetSample(*source.dataset, parsed.index, self, parsed.seed,
                     parsed.epoch);
  }));
  return nb::make_tuple(ToNumpyOrScalar(sample.data),
                        ToNumpyOrScalar(sample.label));
}

// A view of a user's image as [C,H,W].
nb::object ImagePlanes(nb::handle image, nb::handle channels_first) {
  const BorrowedTensor input = Borrow(image, "image");
  const Tensor& given = input.tensor;
  SampleView view = Unwrap(internal::ImageView(
      given.dtype(), given.shape(), given.strides(), ToLayout(channels_first)));
  view.data = given.data();
  return ToNumpy(view.AsTensor(), input.source);
}

}  // namespace

SampleKey ToKey(const nb::tuple& key) {
  return {.seed = ToParam<uint64_t>(key[0], "seed"),
          .epoch = ToParam<int64_t>(key[1], "epoch"),
          .index = ToParam<int64_t>(key[2], "index")};
}

std::optional<AxisOrder> ToLayout(nb::handle channels_first) {
  const auto first =
      ToParam<std::optional<bool>>(channels_first, "channels_first");
  if (!first) return std::nullopt;
  return *first ? AxisOrder::kChannelsFirst : AxisOrder::kChannelsLast;
}

void BindTransform(nb::module_& module) {
  nb::class_<Transform>(module, "Transform")
      .def("text",
           [](const Transform& self) { return FromText(self.ToString()); })
      .def("apply", Apply, nb::arg().none(), nb::arg(), nb::arg().none(),
           nb::arg().none())
      .def("draws", &Transform::draws)
      .def("sample", SampleOf)
      .def(
          "resolve",
          [](const Transform& self, nb::handle shape, const nb::tuple& key,
             nb::handle channels_first) {
            const std::string text = Unwrap(
                self.Resolve(ToParam<std::vector<int64_t>>(shape, "shape"),
                             ToKey(key), ToLayout(channels_first)));
            IssueWarnings();
            return FromText(text);
          },
          nb::arg(), nb::arg(), nb::arg().none());
  module.def("image_planes", ImagePlanes, nb::arg(), nb::arg().none());
  module.def(
      "parse_transform",
      [](nb::handle text) {
        const auto line = ToParam<std::string>(text, "transform");
        return Unwrap(WithoutGil([&] { return Transform::Parse(line); }));
      },
      nb::arg().none());
}

}  // namespace headrace::python
