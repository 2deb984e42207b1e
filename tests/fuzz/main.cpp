// One libFuzzer program for every target: fuzzer --target=NAME [libFuzzer's options].
#include "targets.h"

#include "core/error.h"

namespace closure::fuzz {
namespace {

Target chosen;

Target targetNamed(const std::string &name) {
  std::string scenes = SCENES_DIR "/" + name;
  if (name == "files")
    return damagedFiles(SCENES_DIR);
  if (name == "heap")
    return heapScans(scenes);
  if (name == "swift" || name == "cxx" || name == "blocks")
    return decoders(scenes);
  return std::map<std::string, Target>{{"paths", paths},
                                       {"options", options},
                                       {"locations", locations},
                                       {"encodings", encodings},
                                       {"names", names}}[name];
}

} // namespace

void require(bool holds, const char *promise, llvm::StringRef evidence) {
  if (holds)
    return;
  llvm::errs() << "It is not true that " << promise << ".\n";
  llvm::errs().write_escaped(evidence) << "\n";
  std::abort();
}

void requireHarmless(llvm::StringRef text) {
  bool hasControl = false;
  uint8_t previous = 0;
  for (uint8_t byte : text.bytes()) {
    hasControl |=
        (byte < 0x20 && byte != '\n') || byte == 0x7f || (previous == 0xc2 && byte < 0xa0);
    previous = byte;
  }
  require(!hasControl && llvm::json::isUTF8(text), "the output is plain UTF-8", text);
}

void requireRendered(llvm::function_ref<void(Json &)> json,
                     llvm::function_ref<void(Lines &)> text) {
  std::string document = jsonDocument(json);
  requireHarmless(document);
  require(llvm::expectedToStdOptional(llvm::json::parse(document)).has_value(), "the JSON parses",
          document);
  Lines lines(false);
  text(lines);
  requireHarmless(lines.take());
}

} // namespace closure::fuzz

extern "C" int LLVMFuzzerInitialize(int *count, char ***arguments) {
  using namespace closure::fuzz;
  for (llvm::StringRef argument : std::span(*arguments, *count))
    if (argument.consume_front("--target="))
      chosen = targetNamed(argument.str());
  require(chosen != nullptr, "--target names a target");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  closure::fuzz::Input input(bytes, size);
  closure::attempt([&] {
    closure::fuzz::chosen(input);
    return true;
  });
  return 0;
}
