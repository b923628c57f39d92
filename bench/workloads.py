"""The programs and cases that the benchmark grades."""

from harness import Bench

ADDS = """#include <stdio.h>
int main(void) {
    long a, b;
    if (scanf("%ld %ld", &a, &b) == 2) printf("%ld\\n", a + b + (a % 97 == SLIP));
}
"""

COUNTS = """#include <stdio.h>
#include <string.h>
int main(void) {
    static char block[100000];
    int blocks, last;
    if (scanf("%d %d", &blocks, &last) != 2) return 1;
    for (int i = 0; i < 100000; i += 10) memcpy(block + i, "123456789\\n", 10);
    while (blocks--) fwrite(block, sizeof block, 1, stdout);
    printf("%d\\n", last);
}
"""

FLOODS = """#include <stdio.h>
int main(void) { for (long i = 0; i < 300000000; i++) puts("again"); }
"""

HEADER_SETS = [
    ["iostream", "vector", "algorithm"],
    ["iostream", "string", "vector", "algorithm", "map"],
    ["iostream", "algorithm", "vector", "sstream"],
    ["vector", "iostream", "algorithm", "set"],
]

SORTS = """using namespace std;
struct Item{n} {{ long value; int place; }};
int main() {{
    vector<Item{n}> items;
    for (long value; cin >> value;) items.push_back({{value, (int)items.size() + {n}}});
    sort(items.begin(), items.end(), [](auto &a, auto &b) {{ return a.value < b.value; }});
    long total = 0;
    for (auto &item : items) total += item.value;
    cout << total << endl;
}}
"""


def sums(bench: Bench, folder: str, count: int, start: int = 0) -> None:
    for number in range(start, start + count):
        bench.write(f"{folder}/{number}.in", f"{number} {number * 7}\n")
        bench.write(f"{folder}/{number}.out", f"{number * 8}\n")


def adds(slip: int = -1) -> str:
    """With a `slip` from 0 to 96, it is wrong on one case in 97."""
    return ADDS.replace("SLIP", str(slip))


def cpp_class(bench: Bench, folder: str, students: int) -> None:
    for n in range(students):
        headers = ["bits/stdc++.h"] if n % 3 == 0 else HEADER_SETS[n % len(HEADER_SETS)]
        includes = "".join(f"#include <{header}>\n" for header in headers)
        bench.write(f"{folder}/student-{n}.cpp", includes + SORTS.format(n=n))


def c_class(bench: Bench, folder: str, students: int) -> None:
    for n in range(students):
        source = adds(n % 97 if n % 2 else -1) + f"int student_{n};\n"
        bench.write(f"{folder}/student-{n}.c", source)


ASKS = {
    "asks.c": """#include <stdio.h>
int main(void) {
    long total = 0, number;
    for (int i = 1; i <= 5; i++) {
        printf("Number %d: ", i);
        if (scanf("%ld", &number) != 1) return 1;
        printf("So far: %ld\\n", total += number);
    }
}
""",
    "asks.py": """total = 0
for i in range(1, 6):
    total += int(input(f"Number {i}: "))
    print("So far:", total)
""",
    "Asks.java": """public class Asks {
    public static void main(String[] args) {
        java.util.Scanner in = new java.util.Scanner(System.in);
        long total = 0;
        for (int i = 1; i <= 5; i++) {
            System.out.print("Number " + i + ": ");
            System.out.println("So far: " + (total += in.nextLong()));
        }
    }
}
""",
}


def five_inputs(bench: Bench, count: int) -> None:
    """The same cases as sessions in typed-COUNT, and as inputs and outputs in piped-COUNT."""
    for case in range(count):
        turns = [(f"Number {i}: ", case, f"So far: {i * case}\n") for i in range(1, 6)]
        session = "".join(f"{prompt}<<{typed}>>\n{answer}" for prompt, typed, answer in turns)
        bench.write(f"typed-{count}/{case}.session", session)
        bench.write(f"piped-{count}/{case}.in", f"{case}\n" * 5)
        bench.write(f"piped-{count}/{case}.out", "".join(it[0] + it[2] for it in turns))
