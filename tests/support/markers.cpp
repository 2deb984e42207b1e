#include "support/markers.h"

#include <llvm/ADT/StringRef.h>

#include <fstream>
#include <stdexcept>

namespace live {

std::map<std::string, Marker> readMarkers(const Program &program) {
  std::map<std::string, Marker> markers;
  for (const std::filesystem::path &file : sourceFiles(program)) {
    std::ifstream stream(file);
    SourceLine place{file};
    for (std::string text; std::getline(stream, text);) {
      ++place.line;
      llvm::StringRef comment = llvm::StringRef(text).rsplit("// ").second;
      bool isStop = comment.consume_front("stop: ");
      if (!isStop && !comment.consume_front("line: "))
        continue;
      if (!markers.emplace(comment.trim(), Marker{place, isStop}).second)
        throw std::runtime_error(file.string() + " repeats the marker " + comment.str());
    }
  }
  return markers;
}

} // namespace live
