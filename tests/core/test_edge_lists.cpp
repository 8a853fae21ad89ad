#include "heddle/tests/core/graph_text.hpp"

namespace heddle::test {

TEST_CASE("an edge list of numbers reads the same however it was saved") {
  const std::string text = GENERATE(
      as<std::string>(), "1 2 0.5\n2 30 4\n30 1\n", "1\t2\t0.5\r\n2\t30\t4\r\n30\t1\t1", "1,2,0.5\r2,30,4\r30,1,\r",
      "\xEF\xBB\xBF# Directed\n# FromNodeId\tToNodeId\n\n  1   2  .5 \n% x\n2 30 4e0 # four\n30 1 +1\n",
      "1;2;0,5\n2;30;4\n;;\n30;1;1\n", "1 2 0,5\n2 30 4,0\n30 1 1,0\n", "1|2|0.5\n2|30|4\n30|1|1\n",
      "\"1\",\"2\",\"0.5\"\n\"2\",\"30\",\"4\"\n\"30\",\"1\",\"1\"\n", "1, 2, 0.5\n2, 30, 4\n30, 1, 1\n",
      "2024 survey\nExported on 1 May\n\nu,v,strength\n1,2,0.5\n2,30,4\n30,1,1\n",
      "Weight,Target,Note,Source\n0.5,2,\"a, b\",1\n4,30,,2\n1,1,c,30\n", ",a,b,c\n0,1,2,0.5\n1,2,30,4\n2,30,1,1\n",
      ",,from,to,cost\n,,,,km\n,,1,2,0.5\n,,2,30,4\n,,30,1,1\n",
      "\"from\" \"to\" \"w\"\n\"1\" 1 2 0.5\n\"2\" 2 30 4\n\"3\" 30 1 1\n",
      "1.000e+00 2.000e+00 5.000e-01\n2.0 3.0e+01 4\n30 1 1\n", "1 2\t0.5 1700\n2 30\t4 1701\n30 1\t1 1702\n",
      "% asym posweighted\n% 3 3 3\n1 2 0.5\n2 30 4 1700\n30 1\n",
      "1 2 {'weight': 0.5}\n2 30 {'color': 'red', 'weight': 4}\n30 1 {}\n");
  CAPTURE(text);
  CHECK(arcs_in("g.csv", text) == "1>2:0.5 2>30:4 30>1");
}

TEST_CASE("names keep their order of appearance, and headings are told from them") {
  const std::string top = GENERATE(as<std::string>(), "", "Source,Target\n", "PERSON,FRIEND\n", "protein1,protein2\n",
                                   "Who knows whom, 2024\n\nfrom_id,to_id\n", "Friends\n");
  CAPTURE(top);
  const HostGraph graph =
      graph_in("g.csv", top + "Zo\xC3\xAB,Jon Snow\n\"Doe, \"\"J\"\"\",7\nJon Snow, 7 \n7,Zo\xC3\xAB\n");
  CHECK(arcs_of(graph) == "Zo\xC3\xAB>Jon Snow Jon Snow>7 Doe, \"J\">7 7>Zo\xC3\xAB");
  CHECK(graph.ids.find("Jon Snow") == 1);
  CHECK_FALSE(graph.ids.find("07"));
}

TEST_CASE("edges that look like headings or comments are kept") {
  CHECK(arcs_in("g.txt", "start end\nend a\n") == "start>end end>a");
  CHECK(arcs_in("g.txt", "a b\nb c\nfrom to\nc a\n") == "a>b b>c c>a from>to");
  CHECK(arcs_in("g.txt", "source target 3\na b 1\n") == "source>target:3 a>b");
  CHECK(arcs_in("g.csv", "user1,user2\nuser3,user4\n") == "user1>user2 user3>user4");
  CHECK(arcs_in("g.csv", "# tags\n#a,#b\n#b,c\n") == "#a>#b #b>c");
  CHECK(arcs_in("g.txt", "a 1\n1 2\n2 3\n") == "a>1 1>2 2>3");
  CHECK(arcs_in("g.txt", "P2 P5\np c\n") == "P2>P5 p>c");
}

TEST_CASE("what cannot be told is said, and options settle it") {
  ReadOptions options;
  CHECK_THAT(graph_in("g.csv", "x,y\na,b\n").remarks, contains("line 1 is taken as an edge"));
  CHECK_THAT(graph_in("g.csv", "1,2,3\n2,3,\n").remarks, contains("taken as 1 on 1 of the lines"));
  options.header = true;
  CHECK(arcs_in("g.csv", "x,y\na,b\n", options) == "a>b");
  CHECK(arcs_in("g.csv", "0,1\n5,6\n", options) == "5>6");
  options.header = false;
  CHECK(arcs_in("g.csv", "from,to\na,b\n", options) == "from>to a>b");
  options = {};
  options.names = true;
  CHECK(ids_of(graph_in("g.txt", "7 07\n1 7\n1 x\n", options)) == "7 07 1 x");
  options = {};
  options.columns = {"B", "1", "fare"};
  CHECK(arcs_in("g.csv", "a,b,weight,Fare\nx,y,1,9\n", options) == "y>x:9");
  CHECK_THAT(refusal_of("g.csv", "a,b\nx,y\n", options), contains("no column 'fare'; there are 'a', 'b'"));
  options.columns = {"1", "3"};
  CHECK(arcs_in("g.sif", "a pp b\nb pd c\n", options) == "a>b b>c");
}

TEST_CASE("the right columns are found among others, or the choice is said") {
  CHECK(arcs_in("g.csv", "id,u,v,weight\n0,5,6,2\n1,6,7,3\n") == "5>6:2 6>7:3");
  CHECK(arcs_in("g.csv", "source,target,lanes,length_m\n1,2,4,90\n") == "1>2:90");
  CHECK(arcs_in("g.csv", "my,first,graph\n,,,,1,2\n,,,,2,3\n") == "1>2 2>3");
  CHECK(arcs_in("g.csv", "from,to,capacity,length\n1,2,50,7\n") == "1>2:7");
  CHECK_THAT(graph_in("g.csv", "source,target,time\n1,2,5.5\n").remarks, contains("'time' is not taken as a weight"));
  CHECK_THAT(graph_in("g.csv", "no,left,right\n0,5,6\n1,6,7\n").remarks, contains("the ends are 'no' and 'left'"));
  ReadOptions options;
  options.repeats = Repeats::sum;
  CHECK(arcs_in("g.csv", "from,to,cost,capacity\n1,2,3,50\n", options) == "1>2:50");
  options = {};
  options.weights = false;
  CHECK(arcs_in("g.csv", "source,target,weight\n1,2,NA\n2,3,4\n", options) == "1>2 2>3");
}

TEST_CASE("a name is not lost as a comment without a word") {
  CHECK(arcs_in("g.tsv", "%C3%89ire\tIreland\nIreland\tUK\n%22Al%22\tUK\n") ==
        "%C3%89ire>Ireland Ireland>UK %22Al%22>UK");
  CHECK_THAT(graph_in("g.csv", "a,b\n#rust,a\n# note, here\nb,c\n").remarks, contains("though 1 could be edges"));
  CHECK(arcs_in("g.csv", "a,b\n\"#rust\",a\n") == "a>b #rust>a");
}

TEST_CASE("other tables of numbers do not pass as edge lists") {
  CHECK_THAT(refusal_of("g.csv", "0,1,1,0\n1,0,0,1\n1,0,0,1\n0,1,1,0\n"), contains("adjacency matrix"));
  CHECK_THAT(refusal_of("g.txt", "1 2 3 4\n2 5\n3 6 7\n"), contains("adjacency list"));
  CHECK(arcs_in("g.txt", "5 3\n1 2 7\n2 3 8\n3 4 9\n") == "1>2:7 2>3:8 3>4:9");
  CHECK(arcs_in("g.txt", "5 1\n1 2 7\n2 3 8\n") == "1>2:7 2>3:8 5>1");
}

TEST_CASE("a timestamp or a label is no weight") {
  CHECK(arcs_in("g.csv", "src,dst,timestamp\n1,2,1700\n") == "1>2");
  CHECK(arcs_in("g.txt", "# SRC DST UNIXTS\n1 2 1700\n") == "1>2");
  CHECK(arcs_in("g.csv", "Source,Target,Type,Id,Weight\n1,2,Directed,0,6\n") == "1>2:6");
}

TEST_CASE("KONECT's sides are kept apart") {
  const HostGraph graph = graph_in("out.x", "% bip unweighted\n1 1\n2 1\n2 3\n");
  CHECK(arcs_of(graph) == "1>3 2>3 2>5");
  CHECK_THAT(graph.remarks, contains("2 is added"));
  CHECK_THAT(graph_in("out.x", "% sym unweighted\n1 2\n").remarks, contains("--undirected"));
}

TEST_CASE("numbers of any size rise") {
  const HostGraph wide =
      graph_in("g.txt", "9223372036854775807 -5\n134217728 134217727\n9007199254740993 9007199254740992\n");
  CHECK(ids_of(wide) == "-5 134217727 134217728 9007199254740992 9007199254740993 9223372036854775807");
  CHECK(wide.ids.find("9007199254740993") == 4);
  CHECK_FALSE(wide.ids.find("6"));
  const std::string huge = "123456789012345678901234567890";
  const HostGraph graph =
      graph_in("g.txt", huge + "1 00501\n" + huge + "0 3\n501 -" + huge + "0\n-" + huge + "1 900\n");
  CHECK(ids_of(graph) == "-" + huge + "1 -" + huge + "0 3 00501 900 " + huge + "0 " + huge + "1");
  CHECK(graph.ids.find("501") == 3);
  CHECK(graph.find_arc(3, 1));
  CHECK(graph.find_arc(6, 3));
  CHECK(graph_in("g.txt", "# nothing\n").vertices() == 0);
}

TEST_CASE("a bad line is refused with its number and cause") {
  ReadOptions positive;
  positive.negative_weights = false;
  CHECK_THAT(refusal_of("g.txt", "# c\n1 2 1\n2 3 -4\n", positive), contains("g.txt:3: the weight -4 is negative"));
  CHECK_THAT(refusal_of("g.txt", "1 2\n3\n4 5\n"), contains(":2: the second vertex is missing"));
  CHECK_THAT(refusal_of("g.txt", "3\n1 2\n4 5\n"), contains(":1: the second vertex is missing"));
  CHECK_THAT(refusal_of("g.txt", "1 2\n2 3\n3 x\n"), contains(":3: the vertex 'x' is not a whole number"));
  CHECK_THAT(refusal_of("g.txt", "1 2 x\n2 3 1\n"), contains(":1: the weight 'x' is not a number"));
  CHECK_THAT(refusal_of("g.txt", "1 2 nan\n"), contains(":1: the weight nan is not a finite"));
  CHECK_THAT(refusal_of("g.tsv", "1\t2\t1\n2\t3\t#DIV/0!\n"), contains(":2: the weight '#DIV/0!'"));
  CHECK_THAT(refusal_of("g.csv", "1,2\n2,3\n#N/A,4\n"), contains(":3: the vertex '#N/A'"));
  CHECK_THAT(refusal_of("g.csv", "1;2;1,234\n"), contains("nothing between thousands"));
  CHECK_THAT(refusal_of("g.csv", "from,to,weight\n1,2,0,5\n"), contains(":2: the line has 4 fields"));
  CHECK_THAT(refusal_of("g.csv", "Source,Weight\na,5\nb,6\n"), contains(":1: an edge needs two columns"));
  CHECK_THAT(refusal_of("g.csv", "a,b\nb,\"c\nc,a\n"), contains(":2: a quote is not closed"));
  CHECK_THAT(refusal_of("g.csv", "a,b\nb,c\td\nc,a\n"), contains(":2: the name 'c?d' has a tab"));
  CHECK_THAT(refusal_of("g.txt", "4 3\n2 3\n1 2 3 4\n"), contains(":3: the line has 4 fields"));
}

TEST_CASE("a long file keeps its order and its line numbers across blocks") {
  constexpr int lines = 60000;
  const std::string prefix = GENERATE(as<std::string>(), "vertex-", "1000000000");
  const auto id = [&](int index) { return prefix + std::to_string(index * 7919 % 20011); };
  std::string text;
  for (int line = 0; line < lines; ++line) text += id(line) + "," + id(line + 1) + "," + std::to_string(line) + "\n";
  const HostGraph graph = graph_in("g.csv", text);
  REQUIRE(graph.vertices() == 20011);
  REQUIRE(graph.graph.arcs() == 20011);
  int wrong = 0;
  for (std::int32_t tail = 0; tail < graph.vertices(); ++tail) {
    const auto line = static_cast<int>(graph.weight(graph.first_arc(tail)));
    const bool placed = prefix == "vertex-" ? line == tail : graph.ids[tail] == prefix + std::to_string(tail);
    if (!placed || graph.ids[tail] != id(line) || graph.ids[graph.head(graph.first_arc(tail))] != id(line + 1)) ++wrong;
  }
  CHECK(wrong == 0);
  CHECK_THAT(refusal_of("g.csv", text + id(0) + "\n" + text + ",x\n"), contains(":60001: the second vertex"));
}

TEST_CASE("repeats that are merged while the file is read come to the same") {
  std::string cycle;
  for (int edge = 0; edge < 3000; ++edge)
    cycle += std::to_string(edge % 1000) + " " + std::to_string((edge + 1) % 1000) + "\n";
  std::string text = "1 0 0.5\n";
  for (int time = 0; time < 400; ++time) text += cycle;
  ReadOptions options;
  options.undirected = true;
  options.repeats = GENERATE(Repeats::least, Repeats::sum);
  const bool sum = options.repeats == Repeats::sum;
  const HostGraph graph = graph_in("g.txt", text + "3 2 0.25\n", options);
  REQUIRE(graph.graph.arcs() == 2000);
  CHECK(graph.weight(0) == (sum ? 1200.5 : 0.5));
  CHECK(graph.weight(5) == (sum ? 1200.25 : 0.25));
  CHECK(std::count(graph.weights.data(), graph.weights.data() + 2000, sum ? 1200 : 1) == 1996);
}

}  // namespace heddle::test
