function check_all(folder)
% Compares each function in functions/ with its MEX file in FOLDER, whose name starts with mex_.
addpath(fullfile(fileparts(mfilename('fullpath')), 'functions'), folder);
rand('seed', 1);
randn('seed', 1);
n = 501;
X = randn(n, 3) + 3 * (rand(n, 1) > 0.5) .* [1 -1 0.5];
C = X(1:4, :) + 0.1;
y = double(X * [1; 2; -1] + randn(n, 1) > 0);
labels = randi(3, 1, n);
gaps = X;
gaps(1:7:end, 1) = NaN;
gaps(:, 2) = NaN;
gaps(8, :) = NaN;
gaps(9, :) = [-Inf NaN -Inf];
graph = sprand(n, n, 0.02) + speye(n);

% Each case has its arguments; those with n rows or columns are also tried with one and with none.
cases = {
  'kmeans_vectorized', {X, C, 20}
  'kmeans_vectorized', {X, C(1, :), 2}
  'kmeans_vectorized', {single(X), C, 3}
  'kmeans_loops', {X, C, 20}
  'kmeans_loops', {X, [C; 99 99 99], 2}
  'kmeans_columns', {X, 4}
  'em_full', {X, C, 5}
  'pca_scores', {X, 2}
  'pca_scores', {single(X), 2}
  'logistic', {X, y, 0.1}
  'logistic', {X, y > 0, 0.1}
  'extremes', {X}
  'extremes', {gaps}
  'least_squares', {X, y}
  'histogram_of', {gaps(:, 1)', [-1 2.5], 12}
  'class_statistics', {X', labels, 3}
  'power_iteration', {full(graph), ones(n, 1), 6}
  'power_iteration', {graph, ones(n, 1), 6}
  'collatz', {(-3:n - 4)', [2 1; 1 3]}
  'kernel_density', {single(X), C, 0.8}
  'farthest', {X, 4}
  'farthest', {single(round(X * 10) / 10), 3, 0.1}
  'weighted_roots', {abs(X(:, 1)), y > 0, 2}
  'weighted_roots', {abs(X(:, 1)), y > 0, 0.5}
};
warning('off', 'all');
warning('error', 'scfree:serial');
for row = 1:rows(cases)
  [name, given] = cases{row, :};
  before = elements_run();
  compare(name, given, false);
  assert(elements_run() > before, '%s ran no loop where it should', name);
  for count = [1 0]
    compare(name, cellfun(@(value) shortened(value, n, count), given, 'UniformOutput', false), true);
  end
end

% What no loop covers runs serially, with a warning.
assert_fails('scfree:serial', 'line 10', @() mex_weighted_roots(X(:, 1), y > 0, 1));
warning('off', 'scfree:serial');
compare('weighted_roots', {X(:, 1), y > 0, 1}, false);
compare('kmeans_vectorized', {X, C, 0}, true);
compare('class_statistics', {X', labels - 1, 3}, true);

assert_fails('scfree:input', 'takes 3 arguments, not 2', @() mex_kmeans_loops(X, C));
assert_fails('scfree:input', 'C must be k x d, here 4 x 3, but is 4 x 2', @() mex_kmeans_loops(X, C(:, 1:2), 1));
assert_fails('scfree:input', 'rounds must be 1 x 1', @() mex_kmeans_loops(X, C, [1 2]));
assert_fails('scfree:input', 'keep must be logical', @() mex_weighted_roots(y, y, 1));
for wrong = {'text', {1}, struct(), int32(X), X * 1i, @sin, ones(2, 2, 2)}
  assert_fails('scfree:input', 'X must be', @() mex_extremes(wrong{1}));
end
assert_fails('scale:negative', 'the scale is -1', @() mex_weighted_roots(y, y > 0, -1));
assert_fails('Octave:index-out-of-bounds', 'out of bound', @() mex_kmeans_columns(X, n + 1));
clear('mex_extremes');
compare('extremes', {X}, false);
disp('all agree');
end

function value = shortened(value, n, count)
if rows(value) == n, value = value(1:count, :); end
if columns(value) == n, value = value(:, 1:count); end
end

function compare(name, given, may_fail)
theirs = cell(1, nargout(name));
ours = theirs;
try
  [theirs{:}] = feval(name, given{:});
catch failure
  if ~may_fail, rethrow(failure); end
  assert_fails(strrep(failure.identifier, 'Octave:undefined-function', 'scfree:input'), '', @() assign_all(['mex_' name], given, numel(ours)));
  return;
end
[ours{:}] = feval(['mex_' name], given{:});
tolerance = ifelse(any(cellfun(@(value) isa(value, 'single'), given)), 1e-4, 1e-9);
for i = 1:numel(ours)
  a = ours{i};
  b = theirs{i};
  assert(isequal(size(a), size(b)) && strcmp(class(a), class(b)), 'result %d of %s is a %s %s, not a %s %s', ...
         i, name, mat2str(size(a)), class(a), mat2str(size(b)), class(b));
  near = a == b | (isnan(a) & isnan(b)) | abs(a - b) <= tolerance * (1 + abs(b));
  assert(all(near(:)), 'result %d of %s differs by %g', i, name, max(abs(a(:) - b(:))));
end
end

function assign_all(name, given, count)
results = cell(1, count);
[results{:}] = feval(name, given{:});
end

function assert_fails(identifier, words, action)
try
  action();
catch failure
  assert(strcmp(failure.identifier, identifier) && (isempty(words) || any(strfind(failure.message, words))), ...
         '%s failed with %s: %s', func2str(action), failure.identifier, failure.message);
  return;
end
error('%s did not fail', func2str(action));
end
