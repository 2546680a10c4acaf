return {full = function() end}
