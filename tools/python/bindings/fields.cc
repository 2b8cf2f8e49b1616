#include "headrace/datasets/readers/fields/fields.h"

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "headrace/datasets/batch/sample_fields.h"
#include "headrace/datasets/labels.h"
#include "headrace/datasets/sources/roles.h"
#include "headrace/datasets/transforms/transform.h"
#include "headrace/tools/python/bindings/arrays.h"
#include "headrace/tools/python/bindings/bindings.h"
#include "headrace/tools/python/bindings/errors.h"
#include "headrace/tools/python/bindings/values.h"
#include "headrace/tools/python/bindings/work.h"

namespace headrace::python {
namespace {

// `_core.FieldSource`.
struct SourceHandle {
  FieldSourcePtr source;
};

std::vector<Tensor> ToTensors(nb::handle items) {
  std::vector<Tensor> tensors;
  for (const nb::handle item : items)
    tensors.push_back(ToTensor(item, "a sample"));
  return tensors;
}

// From a list of paths, or of bytes.
FileListPtr ToFiles(const nb::list& items, const PhotoOptions& options = {}) {
  if (items.size() != 0 && !nb::isinstance<nb::str>(items[0]))
    return Unwrap(FilesInMemory(ToTensors(items)));
  std::vector<std::string> paths;
  for (const nb::handle path : items) paths.push_back(ToPath(path));
  return Unwrap(WithoutGil([&] { return FilesAt(paths, options); }));
}

// From a list of arrays, or from one.
ArrayRows ToRows(nb::handle items) {
  return nb::isinstance<nb::list>(items)
             ? ArrayRows(ToTensors(items))
             : ArrayRows(ToTensor(items, "the array"));
}

SourceHandle ImageFiles(const nb::list& items, const nb::dict& keywords) {
  const auto options = ToParams<PhotoOptions>(keywords, "Image");
  const FileListPtr files = ToFiles(items, options);
  return {Unwrap(WithoutGil([&] { return ImageSource(files, options); }))};
}

SourceHandle ImageArrays(nb::handle items, nb::handle channels_first) {
  const bool has_items = nb::isinstance<nb::list>(items) && nb::len(items) > 0;
  return {Unwrap(ImageSource(ToRows(items), ToLayout(channels_first),
                             has_items ? HasAlpha(items[0]) : std::nullopt))};
}

SourceHandle Masks(nb::handle items, bool are_files, const nb::dict& keywords) {
  const auto options = ToParams<MaskOptions>(keywords, "Mask");
  if (!are_files) return {Unwrap(MaskSource(ToRows(items), options))};
  const FileListPtr files = ToFiles(nb::list(items));
  return {Unwrap(WithoutGil([&] { return MaskSource(files, options); }))};
}

SourceHandle Arrays(nb::handle items, nb::handle role, nb::handle format,
                    nb::handle flip_pairs) {
  FieldInfo like = {.role = ToParam<Role>(role, "role"),
                    .format = ToParam<BoxFormat>(format, "format")};
  for (const nb::handle item : flip_pairs) {
    const auto pair = ToParam<std::vector<int64_t>>(item, "flip_pairs");
    if (pair.size() != 2)
      Raise(InvalidArgument("flip_pairs: each has two entries"));
    like.flip_pairs.push_back({pair[0], pair[1]});
  }
  return {Unwrap(ArraySource(ToRows(items), std::move(like)))};
}

std::vector<std::string> ToTexts(const nb::list& items) {
  std::vector<std::string> texts;
  for (const nb::handle text : items) texts.push_back(ToText(text));
  return texts;
}

SourceHandle Texts(const nb::list& items, nb::handle offsets) {
  if (offsets.is_none()) return {TextSource(ToTexts(items))};
  return {Unwrap(TextSource(
      ToTexts(items), ToParam<std::vector<int64_t>>(offsets, "offsets")))};
}

DatasetHandle Join(const nb::dict& sources, nb::handle classes,
                   nb::handle dtype, nb::handle names) {
  std::vector<NamedSource> fields;
  for (const auto& [name, source] : sources)
    fields.push_back(
        {ToText(name), nb::cast<const SourceHandle&>(source).source});
  const DatasetInfo info = {
      .dtype = ToParam<std::optional<DType>>(dtype, "dtype"),
      .classes = ToParam<std::vector<std::string>>(classes, "classes")};
  std::function<std::string(int64_t)> origin;
  if (!names.is_none() && !fields.empty()) {
    std::vector<std::string> given = ToTexts(nb::list(names));
    if (std::ssize(given) != fields[0].source->size())
      Raise(InvalidArgument("there are ", given.size(), " names for ",
                            fields[0].source->size(), " samples"));
    origin = [given = std::move(given)](int64_t index) { return given[index]; };
  }
  return {Unwrap(WithoutGil(
      [&] { return MakeFieldDataset(fields, info, {std::move(origin)}); }))};
}

// Each clue is (name, role by type, dtype, shape, a few image files, whether it
// has a palette). `advise` writes the argument that gives a name a role.
nb::list FindRoles(const nb::list& described, nb::handle stated,
                   nb::handle advise) {
  std::vector<internal::RoleClue> clues;
  for (const nb::handle each : described) {
    const auto item = [&](size_t i) { return nb::object(each[i]); };
    const auto shape = ToParam<std::vector<int64_t>>(item(3), "shape");
    internal::RoleClue& clue = clues.emplace_back(internal::RoleClue{
        ToText(item(0)), ToParam<Role>(item(1), "role"),
        ToParam<DType>(item(2), "dtype"), Shape(shape.begin(), shape.end()),
        nb::cast<bool>(item(5))});
    const FileListPtr files = ToFiles(nb::list(item(4)));
    WithoutGil([&] {
      clue.DescribeFiles(files->size(),
                         [&](int64_t index) { return files->Fetch(index); });
      return 0;
    });
  }
  nb::list roles;
  for (const FieldInfo& field : Unwrap(internal::FindRoles(
           clues, ToParam<NamedTexts>(stated, "roles"), /*strict=*/true,
           [&](const std::string& name, Role role) {
             return ToText(advise(FromText(name), FromText(NameOf(role))));
           }))) {
    roles.append(nb::make_tuple(FromText(NameOf(field.role)),
                                FromText(NameOf(field.format))));
  }
  return roles;
}

nb::object FromField(const FieldValue& field) {
  if (field.info.role != Role::kText) return ToNumpyOrScalar(field.tensor);
  if (field.info.shape.empty()) return FromText(field.texts[0]);
  return FromTexts(field.texts);
}

// `steps` is a transform, or a dict of views. A pair under one transform gives
// a tuple, and any other sample a dict.
nb::object FieldsOf(const DatasetHandle& source, const nb::tuple& key,
                    nb::handle steps) {
  const SampleKey parsed = ToKey(key);
  const bool has_views = nb::isinstance<nb::dict>(steps);
  const auto texts =
      has_views ? ToParam<NamedTexts>(steps, "views") : NamedTexts();
  const Transform* transform =
      has_views ? nullptr : &nb::cast<const Transform&>(steps);
  const std::vector<FieldValue> fields =
      Unwrap(WithoutGil([&]() -> absl::StatusOr<std::vector<FieldValue>> {
        if (!has_views) return GetFields(*source.dataset, parsed, *transform);
        ABSL_ASSIGN_OR_RETURN(std::vector<View> views, ParseViews(texts));
        return GetViews(*source.dataset, parsed, std::move(views));
      }));
  if (source.dataset->info().is_pair && !has_views)
    return nb::make_tuple(FromField(fields[0]), FromField(fields[1]));
  nb::dict sample;
  for (const FieldValue& field : fields)
    sample[FromText(field.info.name)] = FromField(field);
  return sample;
}

// Labels of one shape give one array, and any others a list.
nb::object AllLabels(const DatasetHandle& source) {
  const Dataset& dataset = *source.dataset;
  if (HasStackedLabels(dataset.info())) {
    // Of Python's samples only the first has shown its shape.
    absl::StatusOr<Tensor> stacked =
        WithoutGil([&] { return ReadLabels(dataset); });
    if (!absl::IsDataLoss(stacked.status()))
      return ToNumpy(Unwrap(std::move(stacked)));
  }
  nb::list all;
  for (const FieldValue& field : Unwrap(WithoutGil([&] {
         return ReadAllOfField(dataset, dataset.info().label.value());
       })))
    all.append(FromField(field));
  return all;
}

}  // namespace

void BindFields(nb::module_& module) {
  [[maybe_unused]] const nb::class_<SourceHandle> type(module, "FieldSource");
  module.def("image_file_source", ImageFiles);
  module.def("image_array_source", ImageArrays, nb::arg(), nb::arg().none());
  module.def("mask_source", Masks);
  module.def("array_source", Arrays);
  module.def("text_source", Texts, nb::arg(), nb::arg().none());
  module.def("field_dataset", Join, nb::arg(), nb::arg(), nb::arg().none(),
             nb::arg().none());
  module.def("find_roles", FindRoles);
  module.def("sample_fields", FieldsOf);
  module.def("all_labels", AllLabels);
  module.def(
      "resolve_steps", [](const DatasetHandle& source, const nb::tuple& key,
                          const Transform& transform) {
        const SampleKey parsed = ToKey(key);
        return FromText(Unwrap(WithoutGil(
            [&] { return ResolveSteps(*source.dataset, parsed, transform); })));
      });
}

}  // namespace headrace::python
