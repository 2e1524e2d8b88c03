function [low, where_low, high, where_high, largest, last, clipped] = extremes(X)
% scfree: X(n, d), split n
[low, where_low] = min(X);
[high, where_high] = max(X, [], 2);
largest = max(abs(X(:)));
last = X(end, :);
clipped = min(max(X(:, end), -1), 1);
