function time_function(name, width, clusters, rounds)
% Times NAME(X, first centres, ROUNDS) on a million points in overlapping blobs, and prints JSON.
n = 1e6;
randn('seed', 1);
middles = 2 * randn(clusters, width);
X = zeros(n, width);
for j = 1:width
  X(:, j) = randn(n, 1) + middles(mod(0:n - 1, clusters) + 1, j);
end
start = X(1:7:7 * clusters, :) + 0.01;
feval(name, X(1:2000, :), start, 1);
before = memory_figure('VmRSS');
seconds = Inf;
for turn = 1:3
  tic;
  centres = feval(name, X, start, rounds);
  seconds = min(seconds, toc);
end
disp(jsonencode(struct('rate', n * rounds / seconds / 1e6, 'seconds', seconds, 'answer', centres(1, :), ...
                       'extra_bytes', memory_figure('VmHWM') - before, 'blas', version('-blas'))));
end

function bytes = memory_figure(name)
found = regexp(fileread('/proc/self/status'), [name ':\s*(\d+)'], 'tokens', 'once');
bytes = 1024 * str2double(found{1});
end
