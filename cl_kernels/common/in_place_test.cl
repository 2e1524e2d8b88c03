// For runtime/device/in_place_test.cpp: sets one word to one more than another.
__kernel void increment(__global uint* words, uint from, uint to) { words[to] = words[from] + 1; }
