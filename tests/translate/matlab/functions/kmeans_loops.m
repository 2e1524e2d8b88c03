function [C, idx] = kmeans_loops(X, C, rounds)
% scfree: X(n, d), C(k, d), split n
[n, d] = size(X);
k = size(C, 1);
idx = zeros(n, 1);
dist = zeros(1, k);
for it = 1:rounds
    S = zeros(k, d);
    counts = zeros(k, 1);
    changed = false;
    for i = 1:n
        for j = 1:k
            dist(j) = squared_distance(X(i, :), C(j, :));
        end
        [~, c] = min(dist);
        if c ~= idx(i)
            changed = true;
        end
        idx(i) = c;
        S(c, :) = S(c, :) + X(i, :);
        counts(c) = counts(c) + 1;
    end
    C = S ./ max(counts, 1);
    if ~changed, return; end
end
end

function s = squared_distance(a, b)
s = 0;
for m = 1:numel(a)
    s = s + (a(m) - b(m))^2;
end
end
