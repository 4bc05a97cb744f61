bind argot_job argot_cover #("each error code of a job", 7) u_cover (
    .clk_i, .rst_ni, .hit_i(7'(done_o) << error_o));
