#include <fstream>
#include <string>

using namespace std;

const int MAX_ID = 999;

string names[MAX_ID + 1];
int totals[MAX_ID + 1];
bool scored[MAX_ID + 1];

int main() {
    string line;

    ifstream people("people.csv");
    getline(people, line);
    while (getline(people, line)) {
        size_t comma = line.find(',');
        int id = stoi(line.substr(0, comma));
        names[id] = line.substr(comma + 1);
    }

    ifstream scores("scores.csv");
    getline(scores, line);
    while (getline(scores, line)) {
        size_t comma = line.find(',');
        int id = stoi(line.substr(0, comma));
        if (id >= 1 && id <= MAX_ID && names[id] != "") {
            totals[id] += stoi(line.substr(comma + 1));
            scored[id] = true;
        }
    }

    ofstream out("joined.csv");
    out << "id,name,total\n";
    for (int id = 1; id <= MAX_ID; id++) {
        if (scored[id]) {
            out << id << "," << names[id] << "," << totals[id] << "\n";
        }
    }
    return 0;
}
