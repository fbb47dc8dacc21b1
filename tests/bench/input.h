// Reads the input of a contestant's program.
#pragma once

#include <sys/stat.h>

#include <cstdio>

// The input must be a file, which is read at once.
char* cursor;

void load_input() {
    struct stat file;
    fstat(0, &file);
    cursor = new char[file.st_size + 1];
    cursor[fread(cursor, 1, file.st_size, stdin)] = 0;
}

// Also skips the space or line break that follows.
int read_number() {
    int number = 0;
    while (*cursor >= '0') number = number * 10 + *cursor++ - '0';
    cursor++;
    return number;
}

template <void (*solve)()>
void each_case() {
    for (int cases = read_number(); cases--;) solve();
}
