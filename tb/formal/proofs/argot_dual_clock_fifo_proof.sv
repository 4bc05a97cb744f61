// argot_dual_clock_fifo with its reset handshakes, from any state. Only the first reset is
// assumed: both clocks run freely, and either end is reset at any later time. Words are dropped only
// in a flush, when both ends are down and one is told to clear, and then all are. Lemmas carry the
// proof to large depths, with argot_handshake_rules in place of the handshakes that keep them.
module argot_dual_clock_fifo_proof #(
    parameter int Width = 1,
    parameter int Depth = 2,
    parameter bit PowerUpValues = 1'b0,  // start the handshake from these, with no first reset
    parameter bit Handshakes = 1'b1  // or else both ends' up and clear are free within the rules
) (
    input logic             in_clk_i,
    input logic             in_rst_ni,
    input logic             in_busy_i,
    input logic [Width-1:0] in_data_i,
    input logic             in_valid_i,

    input logic out_clk_i,
    input logic out_rst_ni,
    input logic out_busy_i,
    input logic out_ready_i
);
  typedef logic [$clog2(Depth):0] pointer_t;

  wire step = 1'b1;
  logic in_up_i, in_clear_i, in_ready_o, out_up_i, out_clear_i, out_valid_o, flush;
  logic [Width-1:0] out_data_o;
  logic [1:0] in_link, out_link, up;
  pointer_t held;
  logic live;

  if (PowerUpValues || !Handshakes) begin : g_at_once
    assign live = 1'b1;
  end else begin : g_any_state
    argot_power_up u_power_up ({out_clk_i, in_clk_i}, {out_rst_ni, in_rst_ni}, live);
  end

  if (Handshakes) begin : g_handshakes
    argot_reset_handshake u_in_reset (
        .clk_i  (in_clk_i),
        .rst_ni (in_rst_ni),
        .busy_i (in_busy_i),
        .up_o   (in_up_i),
        .clear_o(in_clear_i),
        .link_o (in_link),
        .link_i (out_link)
    );
    argot_reset_handshake u_out_reset (
        .clk_i  (out_clk_i),
        .rst_ni (out_rst_ni),
        .busy_i (out_busy_i),
        .up_o   (out_up_i),
        .clear_o(out_clear_i),
        .link_o (out_link),
        .link_i (in_link)
    );
  end

  argot_dual_clock_fifo #(.Width(Width), .Depth(Depth)) u_dut (.*);

  assign up = live ? {out_up_i, in_up_i} : '0;
  assign flush = !live || (up == '0 && (in_clear_i || out_clear_i));

  argot_queue_rules #(.Width(Width), .Capacity(Depth + 1)) words (
      .clk_i     (step),
      .rst_ni    (!flush),
      .live_i    (live),
      .push_i    (in_clk_i && in_valid_i && in_ready_o),
      .in_data_i,
      .offer_i   (out_valid_o),
      .pop_i     (out_clk_i && out_valid_o && out_ready_i),
      .out_data_i(out_data_o),
      .held_o    (held)
  );
  argot_avalon_st_rules #(.Width(Width)) out (
      .clk_i  (out_clk_i),
      .rst_ni (out_up_i),
      .live_i (up[1]),
      .data_i (out_data_o),
      .valid_i(out_valid_o),
      .ready_i(out_ready_i)
  );
  argot_wait_rule #(.Most(4)) no_loss (
      .clk_i    (step),
      .waiting_i(up[1] && held != '0 && !out_valid_o),
      .counts_i (out_clk_i)
  );
  argot_wait_rule #(.Most(3)) room (
      .clk_i    (step),
      .waiting_i(up[0] && held < Depth && !in_ready_o),
      .counts_i (in_clk_i)
  );

  // The pointers, where they enter the synchronisers. One may jump only while its reader is down.
  pointer_t write_q, read_q, write_change, read_change;
  logic dropped_q = 1'b0;

  assign write_change = write_q ^ u_dut.u_write_pointer.d_i;
  assign read_change  = read_q ^ u_dut.u_read_pointer.d_i;

  always_ff @(posedge step) begin
    write_q <= u_dut.u_write_pointer.d_i;
    read_q  <= u_dut.u_read_pointer.d_i;
    if (flush && held != '0) dropped_q <= 1'b1;
  end

  argot_rule write_pointer_is_gray (up[1] && write_change != '0, $countones(write_change) == 1);
  argot_rule read_pointer_is_gray (up[0] && read_change != '0, $countones(read_change) == 1);

  always_comb wraps : cover (up[1] && read_change != '0 && u_dut.u_read_pointer.d_i == '0);

  always_comb works_after_dropping_words : cover (dropped_q && out_valid_o);

  if (!Handshakes) begin : g_lemmas
    logic intact;
    logic [1:0] uncleared, unflushed;
    logic [1:0][1:0] seen;

    argot_handshake_rules #(1) promises (
        live, {out_clk_i, in_clk_i}, up, {out_clear_i, in_clear_i}, intact, uncleared, unflushed, seen
    );

    function automatic pointer_t gray(pointer_t count);
      return count ^ count >> 1;
    endfunction

    function automatic pointer_t count_of(pointer_t code);
      pointer_t count;
      for (int i = 0; i < $bits(code); i++) count[i] = ^(code >> i);
      return count;
    endfunction

    // Whether a pointer of zero has got as far into its synchroniser as so many edges take it.
    `define ZERO(sync, edges) (sync.d_i == '0 && (edges < 1 || sync.unsettled == '0) \
        && (edges < 2 || sync.first_q == '0) && (edges < 3 || sync.second_q == '0))

    argot_rule lemma_in_cleared (
        !uncleared[0], u_dut.write_q == '0 && `ZERO(u_dut.u_write_pointer, seen[0])
    );
    argot_rule lemma_out_cleared (
        !uncleared[1], {u_dut.read_q, u_dut.offer_q} == '0 && `ZERO(u_dut.u_read_pointer, seen[1])
    );
    argot_rule lemma_flushed (unflushed == '0, {words.pushed_q, words.popped_q} == '0);

    // How far the read pointer, and the copies in both synchronisers, lag behind the write pointer.
    pointer_t read_2, read_1, read, write_2, write_1, read_bit, write_bit;
    pointer_t fetched;  // the word in the output register, which an end that is down may drop

    assign read_2 = u_dut.write_q - count_of(u_dut.u_read_pointer.second_q);
    assign read_1 = u_dut.write_q - count_of(u_dut.u_read_pointer.first_q);
    assign read = u_dut.write_q - u_dut.read_q;
    assign write_2 = u_dut.write_q - count_of(u_dut.u_write_pointer.second_q);
    assign write_1 = u_dut.write_q - count_of(u_dut.u_write_pointer.first_q);
    assign read_bit = u_dut.u_read_pointer.unsettled;
    assign write_bit = u_dut.u_write_pointer.unsettled;
    assign fetched = u_dut.read_q - words.popped_q;

    argot_rule lemma_gray (
        intact, u_dut.read_gray_q == gray(u_dut.read_q) && u_dut.write_gray_q == gray(u_dut.write_q)
    );
    argot_rule lemma_order (
        intact,
        Depth >= read_2 && read_2 >= read_1 && read_1 >= read && read >= write_2 && write_2 >= write_1
    );
    argot_rule lemma_reading (
        intact && read_bit != '0,
        read_bit == (u_dut.read_gray_q ^ gray(u_dut.read_q - 1)) && read_1 > read
    );
    argot_rule lemma_writing (
        intact && write_bit != '0,
        write_bit == (u_dut.write_gray_q ^ gray(u_dut.write_q - 1)) && write_1 != '0
    );
    argot_rule lemma_counts (
        intact,
        words.pushed_q == u_dut.write_q
            && (up[1] || !uncleared[1] ? fetched == u_dut.offer_q : fetched <= 1)
    );
    argot_rule lemma_word (
        intact && pointer_t'(words.watched_q - u_dut.read_q) < read,
        u_dut.words_q[$clog2(Depth)'(words.watched_q)] == words.word_q
    );
    argot_rule lemma_no_loss (
        up[1] && no_loss.waited_q != '0 && !out_valid_o,
        read > (write_bit != '0) && (no_loss.waited_q < 2 || write_1 < read)
            && (no_loss.waited_q < 3 || write_2 < read) && no_loss.waited_q < 4
    );
    argot_rule lemma_room (
        up[0] && room.waited_q != '0 && !in_ready_o,
        read_2 - read > (read_bit != '0) && (room.waited_q < 2 || read_1 < read_2) && room.waited_q < 3
    );
  end
endmodule
