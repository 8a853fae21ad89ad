// The static side of MiC: the blocks, edges and loops of every function that runs under one kernel's name, numbered
// together, and tables from the executor's blocks and instructions to them.
#pragma once

#include "heddle/perf/collect/simt/source_lines.hpp"

namespace heddle::simt {

class FlowGraph {
 public:
  // One of the executor's blocks, which is a compiler's block or the part of one up to a call or a wait. Its edges are
  // `nowhere` if it has none of that kind.
  struct Piece {
    std::uint32_t block = nowhere;
    bool starts = false;
    std::uint32_t only_edge = nowhere;  // that all its lanes take
    std::uint32_t call_edge = nowhere;
    bool always_calls = false;
    std::uint32_t taken_edge = nowhere;
    std::uint32_t untaken_edge = nowhere;
  };

  struct Tables {
    std::vector<Piece> pieces;
    std::vector<std::uint32_t> accesses;  // for each instruction that may reach global memory
  };

  // What the profile does not keep of a block.
  struct Block {
    perf::InstructionVector mix;  // with generic addresses taken as global
    std::uint32_t heads = nowhere;
    std::uint32_t loop = nowhere;                  // the innermost round it
    std::vector<const SourceLines::Place*> lines;  // the few that it is labelled with
    SourceLines::Site last_line;
  };

  // The loops that an edge leaves and enters.
  struct Crossing {
    std::vector<std::uint32_t> leaves, enters;
  };

  // Adds the function, and those that it calls, if it is new. What is numbered already keeps its number.
  const Tables& tables_of(const Function& function, SourceLines& sources);

  std::uint32_t edge_between(std::uint32_t from, std::uint32_t to) const { return edges_.at({from, to, false}); }

  perf::Mic mic;  // with its functions, blocks, edges, loops and accesses, for the observer to count in
  std::vector<Block> blocks;
  std::vector<Crossing> crossings;
  std::vector<SourceLines::Site> access_lines;

 private:
  const Tables& add(const Function& function, SourceLines& sources);
  void add_block(const Function& function, std::uint32_t first, std::uint32_t end, Tables& tables,
                 SourceLines& sources);
  std::uint32_t add_edge(std::uint32_t from, std::uint32_t to, bool call = false);
  void place_loops();

  std::unordered_map<const Function*, Tables> functions_;
  std::map<std::tuple<std::uint32_t, std::uint32_t, bool>, std::uint32_t> edges_;
};

// Of a load or a store. Any space without a class of its own is global.
perf::InstructionClass class_of_access(Access access, Space space);

}  // namespace heddle::simt
