// The variables that a frame can see, and where they are.
#pragma once

#include "core/frame.h"
#include "core/place.h"
#include "debuginfo/location.h"
#include "debuginfo/program.h"

namespace closure {

class Scope {
public:
  /// The scope of a global: no frame and no function.
  Scope(Program &program, Image &image) : program(program), image(&image) {}
  Scope(Program &program, Frame &frame);

  /// The arguments and locals, in order of declaration. A later one hides an earlier one.
  std::vector<Die> variables() const;
  Die variableNamed(llvm::StringRef name) const;

  /// Throws if the variable is nowhere at this point of the program.
  Place locate(Die variable, const LocationContext &context) const;
  Place locate(Die variable) const { return locate(variable, locationContext(variable)); }

  /// For a language that knows more about entry values to add to.
  LocationContext locationContext(Die variable) const;

  Program &program;
  /// Null if the frame's code is in no file.
  Image *image = nullptr;
  Frame *frame = nullptr;
  /// An address within the instruction that the frame is running.
  Address position = 0;
  /// The machine function, and the function that the frame stands for, which may be inlined in
  /// it. Both are invalid without debug information.
  Die machineFunction;
  Die function;

private:
  /// The part of a Swift async function after an `await` opens its blocks only some way into its
  /// first line, where a breakpoint on that line has already stopped.
  void findResumedVariables();

  /// Unoptimised code gives each variable one place for the whole function, but has not stored the
  /// arguments there, nor even set up the frame, until its prologue ends.
  bool isInPrologue() const;
  Place evaluate(Die die, llvm::dwarf::Attribute attribute, const LocationContext &context) const;

  /// The function, then the blocks in it that cover the position.
  std::vector<Die> blocks;
  /// Variables of blocks that have not begun yet by their ranges, but are in scope all the same.
  std::vector<Die> resumed;
};

} // namespace closure
