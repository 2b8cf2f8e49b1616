#include "headrace/datasets/download/download.h"

#include <functional>
#include <string>
#include <utility>

#include "headrace/tools/python/bindings/bindings.h"
#include "headrace/tools/python/bindings/errors.h"
#include "headrace/tools/python/bindings/transfer.h"
#include "headrace/tools/python/bindings/values.h"
#include "headrace/tools/python/bindings/work.h"

namespace headrace::python {

absl::Status PythonTransfer::operator()(const Request& request,
                                        Receiver& receiver) {
  return WithGil([&]() -> absl::Status {
    try {
      // Imported only when needed, because it loads OpenSSL.
      const nb::object get = nb::module_::import_("headrace._http").attr("get");
      bool began = false;
      for (const nb::handle item :
           get(FromText(request.url), request.offset, request.timeout)) {
        const bool wanted =
            std::exchange(began, true)
                ? receiver.Take({PyBytes_AsString(item.ptr()), nb::len(item)})
                : receiver.Begin(nb::cast<int>(item[0]), ToText(item[1]),
                                 ToText(item[2]));
        if (!wanted) break;
      }
      return absl::OkStatus();
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_OSError)) throw;
      return {error.matches(PyExc_ConnectionError)
                  ? absl::StatusCode::kUnavailable
                  : absl::StatusCode::kUnknown,
              ToText(nb::str(ExceptionOf(error)))};
    }
  });
}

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
    PythonTransfer transfer;
    options.progress = [&](const DownloadProgress& now) {
      return transfer.WithGil([&] {
        progress(FromText(now.file), now.done, now.total);
        return absl::OkStatus();
      });
    };
    const absl::StatusOr<std::string> folder =
        WithoutGil([&] { return Download(text, std::ref(transfer), options); });
    transfer.RaiseAnyKept();
    return FromText(Unwrap(folder));
  });
}

}  // namespace headrace::python
