#include "support/swift_program.h"

#include "support/paths.h"

namespace live {

Program swiftProgram(const std::string &source, Arguments flags) {
  flags.insert(flags.end(), {"-parse-as-library", "-module-name", "Fixture"});
  return compile("swiftc", {source, "swift/support.swift"}, flags);
}

Program swiftPackage(const std::string &folder, const std::string &product,
                     const std::string &configuration) {
  return {{folder},
          {{"swift", "build", "--package-path", fixturePath(folder), "--scratch-path", "scratch",
            "--configuration", configuration}},
          "scratch/" + configuration + "/" + product};
}

} // namespace live
