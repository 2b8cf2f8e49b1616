#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "headrace/datasets/arrays.h"
#include "headrace/datasets/dataset.h"
#include "headrace/datasets/readers/shards/shard_pattern.h"
#include "headrace/datasets/readers/source.h"
#include "headrace/datasets/storage/path.h"
#include "headrace/tools/python/bindings/arrays.h"
#include "headrace/tools/python/bindings/bindings.h"
#include "headrace/tools/python/bindings/errors.h"
#include "headrace/tools/python/bindings/values.h"
#include "headrace/tools/python/bindings/work.h"

namespace headrace::python {
namespace {

DatasetHandle Open(nb::handle kind, nb::handle path, const nb::dict& options) {
  const Reader& reader = *Unwrap(Readers().Find(ToText(kind)));
  const std::string location = ToPath(path);
  const Args args = ToArgs(options);
  absl::StatusOr<DatasetPtr> dataset =
      OnOwnThread([open = reader.open, location, args] {
        return open(ExpandHome(location), args);
      });
  if (!dataset.ok())
    RaiseForCall(dataset.status(), args, reader.describe_params());
  return {*std::move(dataset)};
}

DatasetHandle FromArrays(nb::handle data, nb::handle labels, nb::handle classes,
                         nb::handle dtype, bool channels_last) {
  Tensor samples = ToTensor(data, "data");
  const Tensor targets = ToTensor(labels, "labels");
  if (channels_last) {
    if (samples.rank() != 4)
      Raise(InvalidArgument("channels_last needs data of shape [N,H,W,C], not ",
                            FormatShape(samples.shape())));
    const auto channels_first = [](const Shape& axes) {
      return Shape{axes[0], axes[3], axes[1], axes[2]};
    };
    samples = samples.View(channels_first(samples.shape()),
                           channels_first(samples.strides()));
  }
  const DatasetInfo info = {
      .dtype = ToParam<std::optional<DType>>(dtype, "dtype"),
      .classes = ToParam<std::vector<std::string>>(classes, "classes")};
  return {Unwrap(
      WithoutGil([&] { return MakeArrayDataset(samples, targets, info); }))};
}

nb::tuple FromShape(Dims shape) {
  nb::list sizes;
  for (const int64_t size : shape)
    sizes.append(size == kVaries ? nb::none() : nb::object(nb::int_(size)));
  return nb::tuple(sizes);
}

nb::dict Info(const DatasetHandle& self) {
  const DatasetInfo& info = self.dataset->info();
  nb::dict details, result;
  for (const auto& [key, value] : info.details)
    details[FromText(key)] = FromText(value);
  result["kind"] = FromText(info.kind);
  result["split"] = FromText(info.split);
  result["sample_shape"] = FromShape(info.sample_shape);
  result["dtype"] = FromText(NameOf(info.dtype.value));
  result["classes"] = FromTexts(info.classes);
  result["columns"] = FromTexts(info.columns);
  result["details"] = details;
  nb::dict fields;
  for (const FieldInfo& field : info.fields)
    fields[FromText(field.name)] = FromText(NameOf(field.role));
  result["fields"] = fields;
  result["is_pair"] = info.is_pair;
  result["has_labels"] = info.label.has_value();
  return result;
}

// The list is empty if no sample has an origin.
nb::list Names(const DatasetHandle& self) {
  nb::list names;
  bool any = false;
  for (int64_t i = 0; i < self.dataset->size(); ++i) {
    const std::string name = self.dataset->SampleOrigin(i);
    any |= !name.empty();
    names.append(FromText(name));
  }
  return any ? names : nb::list();
}

nb::str AbsoluteShards(nb::handle pattern) {
  std::vector<std::string> parts =
      Unwrap(internal::SplitShardPattern(ToPath(pattern)));
  for (std::string& part : parts) part = AbsolutePath(part);
  return FromText(absl::StrJoin(parts, internal::kShardSeparator));
}

}  // namespace

void BindDatasets(nb::module_& module) {
  nb::class_<DatasetHandle>(module, "Dataset")
      .def("size",
           [](const DatasetHandle& self) { return self.dataset->size(); })
      .def("info", Info)
      .def("names", Names)
      .def("fingerprint", [](const DatasetHandle& self) {
        return WithoutGil([&] { return self.dataset->Fingerprint(); });
      });

  module.def("absolute_path", [](nb::handle path) {
    return FromText(AbsolutePath(ToPath(path)));
  });
  module.def("absolute_shards", AbsoluteShards);
  module.def("open_dataset", Open);
  module.def("array_dataset", FromArrays, nb::arg().none(), nb::arg().none(),
             nb::arg(), nb::arg().none(), nb::arg());
  module.def("describe_readers", [] {
    nb::list declarations;
    for (const Reader* reader : Readers().All())
      declarations.append(Declaration(reader->name, reader->summary,
                                      reader->describe_params()));
    return declarations;
  });
}

}  // namespace headrace::python
