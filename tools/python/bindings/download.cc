#include "headrace/datasets/download/download.h"

#include <string>

#include "headrace/datasets/download/curl_transfer.h"
#include "headrace/tools/python/bindings/bindings.h"
#include "headrace/tools/python/bindings/callback.h"
#include "headrace/tools/python/bindings/errors.h"
#include "headrace/tools/python/bindings/values.h"
#include "headrace/tools/python/bindings/work.h"

namespace headrace::python {

void BindDownload(nb::module_& module) {
  module.def("downloadable", [] {
    nb::list names;
    for (const RemoteDataset* dataset : RemoteDatasets().All())
      names.append(FromText(dataset->name));
    return names;
  });
  module.def("find_in_cache", [](nb::handle name) {
    return FromText(
        Unwrap(FindInCache(*Unwrap(RemoteDatasets().Find(ToText(name))))));
  });
  module.def("download", [](nb::handle name, const nb::dict& keywords,
                            const nb::callable& progress) {
    const auto text = ToParam<std::string>(name, "name");
    auto options = ToParams<DownloadOptions>(keywords, "download");
    const Callback callback(progress);
    options.progress = [&callback](const DownloadProgress& now) {
      return callback.Call(
          [&now] {
            return nb::make_tuple(FromText(now.file), now.done, now.total);
          },
          [](nb::handle) { return absl::OkStatus(); });
    };
    return FromText(Unwrap(
        WithoutGil([&] { return Download(text, CurlTransfer, options); })));
  });
}

}  // namespace headrace::python
