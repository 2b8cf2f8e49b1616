#include "headrace/datasets/readers/source.h"

#include <string>
#include <vector>

#include "absl/base/no_destructor.h"
#include "headrace/datasets/readers/cifar.h"
#include "headrace/datasets/readers/mnist.h"
#include "headrace/datasets/readers/photos/photos.h"

namespace headrace {
namespace {

std::vector<Reader> BuiltInReaders() {
  return {
      Cifar10Reader(),      Cifar100Reader(),  EmnistReader(),
      FashionMnistReader(), KmnistReader(),    MnistReader(),
      ImageFolderReader(),  TarShardsReader(),
  };
}

}  // namespace

Registry<Reader>& Readers() {
  static absl::NoDestructor<Registry<Reader>> registry("kind",
                                                       BuiltInReaders());
  return *registry;
}

absl::StatusOr<DatasetPtr> OpenSource(std::string_view source,
                                      const Args& args) {
  const size_t colon = source.find(':');
  if (colon == std::string_view::npos)
    return InvalidArgument("source ", Quoted(source), " is not KIND:PATH");
  ABSL_ASSIGN_OR_RETURN(const Reader* reader,
                        Readers().Find(source.substr(0, colon)));
  return reader->open(std::string(source.substr(colon + 1)), args);
}

}  // namespace headrace
