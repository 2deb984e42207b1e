#include "support/core_file.h"

#include "support/markers.h"
#include "support/paths.h"

namespace live {

void saveCore(const Program &program, const std::string &marker, const std::filesystem::path &core,
              CoreFormat format) {
  std::filesystem::path executable = build(program) / program.executable;
  SourceLine line = readMarkers(program).at(marker).place;
  std::string stop =
      "b " + std::filesystem::path(line.file).filename().string() + ":" + std::to_string(line.line);
  runTool(format == CoreFormat::Elf
              ? Arguments{"gdb", "-nx", "-batch", "-ex", stop, "-ex", "run", "-ex",
                          "gcore " + core.string(), executable}
              : Arguments{minidumpWriter(), "--no-lldbinit", "--batch", "-o", stop, "-o", "run",
                          "-o", "process save-core --style=full " + core.string(), executable},
          core.parent_path());
}

} // namespace live
