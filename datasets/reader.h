// What all readers share.

#ifndef HEADRACE_DATASETS_READER_H_
#define HEADRACE_DATASETS_READER_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/params.h"
#include "headrace/datasets/dataset.h"

namespace headrace {

enum class Split { kTrain, kTest };

constexpr auto EnumNames(Split) {
  return std::to_array<EnumName<Split>>(
      {{Split::kTrain, "train"}, {Split::kTest, "test"}});
}

inline void DeclareMode(ParamList& list, Split& mode) {
  list.Optional("mode", mode, "The split to read.");
}

inline void DeclareMode(ParamList& list, std::optional<Split>& mode) {
  list.Optional("mode", mode,
                "The split to read. None means train, unless the path is a "
                "file of the test split.");
}

inline void DeclareDType(ParamList& list, std::optional<DType>& dtype) {
  list.Optional("dtype", dtype,
                "What samples are cast to, after any transform. None means the "
                "default dtype.");
}

// A reader with its types erased, as the CLI and Python see it.
struct Reader {
  std::string_view name;  // The KIND in a source's KIND:PATH.
  std::string_view summary;
  std::vector<ParamDoc> (*describe_params)();
  absl::StatusOr<DatasetPtr> (*open)(const std::string& path, const Args& args);
};

template <class Options, absl::StatusOr<DatasetPtr> (*kOpen)(const std::string&,
                                                             const Options&)>
Reader MakeReader(AsciiText name, AsciiText summary) {
  return {name.view(), summary.view(), DescribeParams<Options>,
          [](const std::string& path,
             const Args& args) -> absl::StatusOr<DatasetPtr> {
            ABSL_ASSIGN_OR_RETURN(const Options options,
                                  ParseParams<Options>(args));
            return kOpen(path, options);
          }};
}

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READER_H_
