/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Every event of Ethos-U55, U65 and U85, in order of code. There is no include
 * guard: define this macro, then include the file wherever a table is needed.
 *
 *   ETHOSU_EVENT(name, code, u65_ordinal, u85_ordinal, kind, description)
 *
 * An ordinal is the event's place in Arm's per-product enum ethosu_pmu_event_type,
 * or -1 if the product lacks it. U55 has the events of U65. A few codes mean
 * different things on different products, and have a row for each.
 *
 * kind is one of:
 *   CORE       moves only during a job
 *   IDLE       moves between jobs too
 *   PORT       moves only during a job, and obeys axi_filter
 *   PORT_IDLE  belongs to a port, and moves between jobs too
 *   LATENCY    always obeys axi_channel and axi_port
 *
 * "undocumented" marks a meaning that is inferred from the name.
 */

ETHOSU_EVENT(cycle, 0x011, 1, 1, IDLE, "Every NPU clock cycle, busy or idle")
ETHOSU_EVENT(npu_idle, 0x020, 2, 2, IDLE, "Cycles with no job running")
ETHOSU_EVENT(cc_stalled_on_blockdep, 0x021, 3, 3, CORE,
	     "Cycles the controller waits for an earlier block (undocumented)")
ETHOSU_EVENT(cc_stalled_on_shram_reconfig, 0x022, 4, -1, CORE,
	     "Cycles the controller waits to repartition SHRAM (undocumented)")
ETHOSU_EVENT(npu_active, 0x023, 5, 4, CORE, "Cycles with a job running, stalls included")
ETHOSU_EVENT(mac_active, 0x030, 6, 5, CORE, "Cycles in which the multiplier array advances")
ETHOSU_EVENT(mac_active_8bit, 0x031, 7, -1, CORE,
	     "Cycles the multiplier array advances on 8-bit data (undocumented)")
ETHOSU_EVENT(mac_active_16bit, 0x032, 8, -1, CORE,
	     "Cycles the multiplier array advances on 16-bit data (undocumented)")
ETHOSU_EVENT(mac_dpu_active, 0x033, 9, 6, CORE,
	     "Cycles in which at least one dot-product unit has work")
ETHOSU_EVENT(mac_stalled_by_wd_acc, 0x034, 10, -1, CORE,
	     "Cycles the multiplier array waits for weights or accumulators (undocumented)")
ETHOSU_EVENT(mac_stalled_by_w_or_acc, 0x034, -1, 7, CORE,
	     "Cycles the multiplier array waits for weights or accumulators (undocumented)")
ETHOSU_EVENT(mac_stalled_by_wd, 0x035, 11, -1, CORE,
	     "Cycles the multiplier array waits for weights (undocumented)")
ETHOSU_EVENT(mac_stalled_by_w, 0x035, -1, 8, CORE,
	     "Cycles the multiplier array waits for weights (undocumented)")
ETHOSU_EVENT(mac_stalled_by_acc, 0x036, 12, 9, CORE,
	     "Cycles the multiplier array waits for accumulators (undocumented)")
ETHOSU_EVENT(mac_stalled_by_ib, 0x037, 13, 10, CORE,
	     "Cycles the multiplier array waits for input data (undocumented)")
ETHOSU_EVENT(mac_active_32bit, 0x038, 14, -1, CORE,
	     "Cycles the multiplier array advances on 32-bit data (undocumented)")
ETHOSU_EVENT(mac_stalled_by_int_w, 0x039, 15, -1, CORE,
	     "Cycles the multiplier array waits internally on weights (undocumented)")
ETHOSU_EVENT(mac_stalled_by_int_acc, 0x03a, 16, -1, CORE,
	     "Cycles the multiplier array waits internally on accumulators (undocumented)")
ETHOSU_EVENT(ao_active, 0x040, 17, 11, CORE, "Cycles in which the output unit advances")
ETHOSU_EVENT(ao_active_8bit, 0x041, 18, -1, CORE,
	     "Cycles the output unit advances on 8-bit data (undocumented)")
ETHOSU_EVENT(ao_active_16bit, 0x042, 19, -1, CORE,
	     "Cycles the output unit advances on 16-bit data (undocumented)")
ETHOSU_EVENT(ao_stalled_by_ofmp_ob, 0x043, 20, -1, CORE,
	     "Cycles the output unit waits for output parameters or space (undocumented)")
ETHOSU_EVENT(ao_stalled_by_bs_or_ob, 0x043, -1, 12, CORE,
	     "Cycles the output unit waits for scales or output space (undocumented)")
ETHOSU_EVENT(ao_stalled_by_ofmp, 0x044, 21, -1, CORE,
	     "Cycles the output unit waits for output parameters (undocumented)")
ETHOSU_EVENT(ao_stalled_by_bs, 0x044, -1, 13, CORE,
	     "Cycles the output unit waits for scale and bias data (undocumented)")
ETHOSU_EVENT(ao_stalled_by_ob, 0x045, 22, 14, CORE,
	     "Cycles the output unit waits for output space (undocumented)")
ETHOSU_EVENT(ao_stalled_by_acc_ib, 0x046, 23, -1, CORE,
	     "Cycles the output unit waits for accumulators or input data (undocumented)")
ETHOSU_EVENT(ao_stalled_by_ab_or_cb, 0x046, -1, 15, CORE,
	     "Cycles the output unit waits for accumulators or chained data (undocumented)")
ETHOSU_EVENT(ao_stalled_by_acc, 0x047, 24, -1, CORE,
	     "Cycles the output unit waits for accumulators (undocumented)")
ETHOSU_EVENT(ao_stalled_by_ab, 0x047, -1, 16, CORE,
	     "Cycles the output unit waits for accumulators (undocumented)")
ETHOSU_EVENT(ao_stalled_by_ib, 0x048, 25, -1, CORE,
	     "Cycles the output unit waits for input data (undocumented)")
ETHOSU_EVENT(ao_stalled_by_cb, 0x048, -1, 17, CORE,
	     "Cycles the output unit waits for the chaining buffer (undocumented)")
ETHOSU_EVENT(wd_active, 0x050, 26, 18, CORE, "Cycles in which the weight decoder unpacks weights")
ETHOSU_EVENT(wd_stalled, 0x051, 27, 19, CORE,
	     "Cycles the weight decoder lacks input or room for output")
ETHOSU_EVENT(wd_stalled_by_ws, 0x052, 28, -1, CORE,
	     "Cycles the weight decoder waits for the weight stream (undocumented)")
ETHOSU_EVENT(wd_stalled_by_wd_buf, 0x053, 29, 20, CORE,
	     "Cycles the weight decoder waits for its output buffer (undocumented)")
ETHOSU_EVENT(wd_parse_active, 0x054, 30, -1, CORE,
	     "Cycles in which the weight parser works (undocumented)")
ETHOSU_EVENT(wd_stalled_by_ws_fc, 0x054, -1, 21, CORE,
	     "Cycles the fast decoder waits for the weight stream (undocumented)")
ETHOSU_EVENT(wd_parse_stalled, 0x055, 31, -1, CORE, "Cycles the weight parser waits (undocumented)")
ETHOSU_EVENT(wd_stalled_by_ws_tc, 0x055, -1, 22, CORE,
	     "Cycles the tensor decoder waits for the weight stream (undocumented)")
ETHOSU_EVENT(wd_parse_stalled_in, 0x056, 32, -1, CORE,
	     "Cycles the weight parser waits for input (undocumented)")
ETHOSU_EVENT(wd_parse_stalled_out, 0x057, 33, -1, CORE,
	     "Cycles the weight parser waits to output (undocumented)")
ETHOSU_EVENT(wd_trans_ws, 0x058, 34, -1, CORE, "Weight stream transfers (undocumented)")
ETHOSU_EVENT(wd_trans_wb, 0x059, 35, -1, CORE, "Weight buffer transfers (undocumented)")
ETHOSU_EVENT(wd_trans_wblk, 0x059, -1, 23, CORE, "Weight block transfers (undocumented)")
ETHOSU_EVENT(wd_trans_dw0, 0x05a, 36, -1, CORE, "Decoded weight transfers on path 0 (undocumented)")
ETHOSU_EVENT(wd_trans_ws_fc, 0x05a, -1, 24, CORE,
	     "Weight stream transfers to the fast decoder (undocumented)")
ETHOSU_EVENT(wd_trans_dw1, 0x05b, 37, -1, CORE, "Decoded weight transfers on path 1 (undocumented)")
ETHOSU_EVENT(wd_trans_ws_tc, 0x05b, -1, 25, CORE,
	     "Weight stream transfers to the tensor decoder (undocumented)")
ETHOSU_EVENT(wd_stalled_by_ws_sc0, 0x060, -1, 26, CORE,
	     "Cycles standard decoder 0 waits for the weight stream (undocumented)")
ETHOSU_EVENT(wd_stalled_by_ws_sc1, 0x061, -1, 27, CORE,
	     "Cycles standard decoder 1 waits for the weight stream (undocumented)")
ETHOSU_EVENT(wd_stalled_by_ws_sc2, 0x062, -1, 28, CORE,
	     "Cycles standard decoder 2 waits for the weight stream (undocumented)")
ETHOSU_EVENT(wd_stalled_by_ws_sc3, 0x063, -1, 29, CORE,
	     "Cycles standard decoder 3 waits for the weight stream (undocumented)")
ETHOSU_EVENT(wd_parse_active_sc0, 0x064, -1, 30, CORE,
	     "Cycles the parser of standard decoder 0 works (undocumented)")
ETHOSU_EVENT(wd_parse_active_sc1, 0x065, -1, 31, CORE,
	     "Cycles the parser of standard decoder 1 works (undocumented)")
ETHOSU_EVENT(wd_parse_active_sc2, 0x066, -1, 32, CORE,
	     "Cycles the parser of standard decoder 2 works (undocumented)")
ETHOSU_EVENT(wd_parse_active_sc3, 0x067, -1, 33, CORE,
	     "Cycles the parser of standard decoder 3 works (undocumented)")
ETHOSU_EVENT(wd_parse_stall_sc0, 0x068, -1, 34, CORE,
	     "Cycles the parser of standard decoder 0 waits (undocumented)")
ETHOSU_EVENT(wd_parse_stall_sc1, 0x069, -1, 35, CORE,
	     "Cycles the parser of standard decoder 1 waits (undocumented)")
ETHOSU_EVENT(wd_parse_stall_sc2, 0x06a, -1, 36, CORE,
	     "Cycles the parser of standard decoder 2 waits (undocumented)")
ETHOSU_EVENT(wd_parse_stall_sc3, 0x06b, -1, 37, CORE,
	     "Cycles the parser of standard decoder 3 waits (undocumented)")
ETHOSU_EVENT(wd_parse_stall_in_sc0, 0x06c, -1, 38, CORE,
	     "Cycles the parser of standard decoder 0 waits for input (undocumented)")
ETHOSU_EVENT(wd_parse_stall_in_sc1, 0x06d, -1, 39, CORE,
	     "Cycles the parser of standard decoder 1 waits for input (undocumented)")
ETHOSU_EVENT(wd_parse_stall_in_sc2, 0x06e, -1, 40, CORE,
	     "Cycles the parser of standard decoder 2 waits for input (undocumented)")
ETHOSU_EVENT(wd_parse_stall_in_sc3, 0x06f, -1, 41, CORE,
	     "Cycles the parser of standard decoder 3 waits for input (undocumented)")
ETHOSU_EVENT(wd_parse_stall_out_sc0, 0x070, -1, 42, CORE,
	     "Cycles the parser of standard decoder 0 waits to output (undocumented)")
ETHOSU_EVENT(wd_parse_stall_out_sc1, 0x071, -1, 43, CORE,
	     "Cycles the parser of standard decoder 1 waits to output (undocumented)")
ETHOSU_EVENT(wd_parse_stall_out_sc2, 0x072, -1, 44, CORE,
	     "Cycles the parser of standard decoder 2 waits to output (undocumented)")
ETHOSU_EVENT(wd_parse_stall_out_sc3, 0x073, -1, 45, CORE,
	     "Cycles the parser of standard decoder 3 waits to output (undocumented)")
ETHOSU_EVENT(wd_trans_ws_sc0, 0x074, -1, 46, CORE,
	     "Weight stream transfers to standard decoder 0 (undocumented)")
ETHOSU_EVENT(wd_trans_ws_sc1, 0x075, -1, 47, CORE,
	     "Weight stream transfers to standard decoder 1 (undocumented)")
ETHOSU_EVENT(wd_trans_ws_sc2, 0x076, -1, 48, CORE,
	     "Weight stream transfers to standard decoder 2 (undocumented)")
ETHOSU_EVENT(wd_trans_ws_sc3, 0x077, -1, 49, CORE,
	     "Weight stream transfers to standard decoder 3 (undocumented)")
ETHOSU_EVENT(wd_trans_wb0, 0x078, -1, 50, CORE, "Transfers to weight buffer 0 (undocumented)")
ETHOSU_EVENT(wd_trans_wb1, 0x079, -1, 51, CORE, "Transfers to weight buffer 1 (undocumented)")
ETHOSU_EVENT(wd_trans_wb2, 0x07a, -1, 52, CORE, "Transfers to weight buffer 2 (undocumented)")
ETHOSU_EVENT(wd_trans_wb3, 0x07b, -1, 53, CORE, "Transfers to weight buffer 3 (undocumented)")
ETHOSU_EVENT(axi0_rd_trans_accepted, 0x080, 38, -1, PORT, "Read bursts started on AXI0")
ETHOSU_EVENT(sram_rd_trans_accepted, 0x080, -1, 54, PORT, "Read bursts started on the SRAM ports")
ETHOSU_EVENT(axi0_rd_trans_completed, 0x081, 39, -1, PORT, "Read bursts finished on AXI0")
ETHOSU_EVENT(sram_rd_trans_completed, 0x081, -1, 55, PORT, "Read bursts finished on the SRAM ports")
ETHOSU_EVENT(axi0_rd_data_beat_received, 0x082, 40, -1, PORT, "Data beats read from AXI0")
ETHOSU_EVENT(sram_rd_data_beat_received, 0x082, -1, 56, PORT, "Data beats read from the SRAM ports")
ETHOSU_EVENT(axi0_rd_tran_req_stalled, 0x083, 41, -1, PORT, "Cycles a read request waits for AXI0")
ETHOSU_EVENT(sram_rd_tran_req_stalled, 0x083, -1, 57, PORT,
	     "Cycles a read request waits for the SRAM ports")
ETHOSU_EVENT(axi0_wr_trans_accepted, 0x084, 42, -1, PORT, "Write bursts started on AXI0")
ETHOSU_EVENT(sram_wr_trans_accepted, 0x084, -1, 58, PORT, "Write bursts started on the SRAM ports")
ETHOSU_EVENT(axi0_wr_trans_completed_m, 0x085, 43, -1, PORT,
	     "Write bursts finished on AXI0 (the _m is undocumented)")
ETHOSU_EVENT(sram_wr_trans_completed_m, 0x085, -1, 59, PORT,
	     "Write bursts finished on the SRAM ports (the _m is undocumented)")
ETHOSU_EVENT(axi0_wr_trans_completed_s, 0x086, 44, -1, PORT,
	     "Write bursts finished on AXI0 (the _s is undocumented)")
ETHOSU_EVENT(sram_wr_trans_completed_s, 0x086, -1, 60, PORT,
	     "Write bursts finished on the SRAM ports (the _s is undocumented)")
ETHOSU_EVENT(axi0_wr_data_beat_written, 0x087, 45, -1, PORT, "Data beats written to AXI0")
ETHOSU_EVENT(sram_wr_data_beat_written, 0x087, -1, 61, PORT, "Data beats written to the SRAM ports")
ETHOSU_EVENT(axi0_wr_tran_req_stalled, 0x088, 46, -1, PORT, "Cycles a write request waits for AXI0")
ETHOSU_EVENT(sram_wr_tran_req_stalled, 0x088, -1, 62, PORT,
	     "Cycles a write request waits for the SRAM ports")
ETHOSU_EVENT(axi0_wr_data_beat_stalled, 0x089, 47, -1, PORT, "Cycles write data waits for AXI0")
ETHOSU_EVENT(sram_wr_data_beat_stalled, 0x089, -1, 63, PORT,
	     "Cycles write data waits for the SRAM ports")
ETHOSU_EVENT(axi0_enabled_cycles, 0x08c, 48, -1, PORT_IDLE,
	     "Cycles with the bus clock of AXI0 on, busy or not")
ETHOSU_EVENT(sram_enabled_cycles, 0x08c, -1, 64, PORT_IDLE,
	     "Cycles with the bus clock of the SRAM ports on, busy or not")
ETHOSU_EVENT(axi0_rd_stall_limit, 0x08e, 49, -1, PORT,
	     "Cycles at the limit of reads in flight on AXI0")
ETHOSU_EVENT(sram_rd_stall_limit, 0x08e, -1, 65, PORT,
	     "Cycles at the limit of reads in flight on the SRAM ports")
ETHOSU_EVENT(axi0_wr_stall_limit, 0x08f, 50, -1, PORT,
	     "Cycles at the limit of writes in flight on AXI0")
ETHOSU_EVENT(sram_wr_stall_limit, 0x08f, -1, 66, PORT,
	     "Cycles at the limit of writes in flight on the SRAM ports")
ETHOSU_EVENT(axi_latency_any, 0x0a0, 51, 67, LATENCY,
	     "Bursts on the selected channel, whatever their latency")
ETHOSU_EVENT(axi_latency_32, 0x0a1, 52, 68, LATENCY,
	     "Bursts on the selected channel that took 32 cycles or more")
ETHOSU_EVENT(axi_latency_64, 0x0a2, 53, 69, LATENCY,
	     "Bursts on the selected channel that took 64 cycles or more")
ETHOSU_EVENT(axi_latency_128, 0x0a3, 54, 70, LATENCY,
	     "Bursts on the selected channel that took 128 cycles or more")
ETHOSU_EVENT(axi_latency_256, 0x0a4, 55, 71, LATENCY,
	     "Bursts on the selected channel that took 256 cycles or more")
ETHOSU_EVENT(axi_latency_512, 0x0a5, 56, 72, LATENCY,
	     "Bursts on the selected channel that took 512 cycles or more")
ETHOSU_EVENT(axi_latency_1024, 0x0a6, 57, 73, LATENCY,
	     "Bursts on the selected channel that took 1024 cycles or more")
ETHOSU_EVENT(ecc_dma, 0x0b0, 58, 74, CORE, "Errors in the DMA RAM, corrected or not")
ETHOSU_EVENT(ecc_sb0, 0x0b1, 59, -1, CORE, "Errors in shared buffer bank 0, corrected or not")
ETHOSU_EVENT(ecc_mac_ib, 0x0b1, -1, 75, CORE, "Errors in the input buffer, corrected or not")
ETHOSU_EVENT(ecc_mac_ab, 0x0b2, -1, 76, CORE, "Errors in the accumulator buffer, corrected or not")
ETHOSU_EVENT(ecc_ao_cb, 0x0b3, -1, 77, CORE, "Errors in the chaining buffer, corrected or not")
ETHOSU_EVENT(ecc_ao_ob, 0x0b4, -1, 78, CORE, "Errors in the output buffer, corrected or not")
ETHOSU_EVENT(ecc_ao_lut, 0x0b5, -1, 79, CORE, "Errors in the look-up table, corrected or not")
ETHOSU_EVENT(axi1_rd_trans_accepted, 0x180, 60, -1, PORT, "Read bursts started on AXI1")
ETHOSU_EVENT(ext_rd_trans_accepted, 0x180, -1, 80, PORT, "Read bursts started on the EXT ports")
ETHOSU_EVENT(axi1_rd_trans_completed, 0x181, 61, -1, PORT, "Read bursts finished on AXI1")
ETHOSU_EVENT(ext_rd_trans_completed, 0x181, -1, 81, PORT, "Read bursts finished on the EXT ports")
ETHOSU_EVENT(axi1_rd_data_beat_received, 0x182, 62, -1, PORT, "Data beats read from AXI1")
ETHOSU_EVENT(ext_rd_data_beat_received, 0x182, -1, 82, PORT, "Data beats read from the EXT ports")
ETHOSU_EVENT(axi1_rd_tran_req_stalled, 0x183, 63, -1, PORT, "Cycles a read request waits for AXI1")
ETHOSU_EVENT(ext_rd_tran_req_stalled, 0x183, -1, 83, PORT,
	     "Cycles a read request waits for the EXT ports")
ETHOSU_EVENT(axi1_wr_trans_accepted, 0x184, 64, -1, PORT, "Write bursts started on AXI1")
ETHOSU_EVENT(ext_wr_trans_accepted, 0x184, -1, 84, PORT, "Write bursts started on the EXT ports")
ETHOSU_EVENT(axi1_wr_trans_completed_m, 0x185, 65, -1, PORT,
	     "Write bursts finished on AXI1 (the _m is undocumented)")
ETHOSU_EVENT(ext_wr_trans_completed_m, 0x185, -1, 85, PORT,
	     "Write bursts finished on the EXT ports (the _m is undocumented)")
ETHOSU_EVENT(axi1_wr_trans_completed_s, 0x186, 66, -1, PORT,
	     "Write bursts finished on AXI1 (the _s is undocumented)")
ETHOSU_EVENT(ext_wr_trans_completed_s, 0x186, -1, 86, PORT,
	     "Write bursts finished on the EXT ports (the _s is undocumented)")
ETHOSU_EVENT(axi1_wr_data_beat_written, 0x187, 67, -1, PORT, "Data beats written to AXI1")
ETHOSU_EVENT(ext_wr_data_beat_written, 0x187, -1, 87, PORT, "Data beats written to the EXT ports")
ETHOSU_EVENT(axi1_wr_tran_req_stalled, 0x188, 68, -1, PORT, "Cycles a write request waits for AXI1")
ETHOSU_EVENT(ext_wr_tran_req_stalled, 0x188, -1, 88, PORT,
	     "Cycles a write request waits for the EXT ports")
ETHOSU_EVENT(axi1_wr_data_beat_stalled, 0x189, 69, -1, PORT, "Cycles write data waits for AXI1")
ETHOSU_EVENT(ext_wr_data_beat_stalled, 0x189, -1, 89, PORT,
	     "Cycles write data waits for the EXT ports")
ETHOSU_EVENT(axi1_enabled_cycles, 0x18c, 70, -1, PORT_IDLE,
	     "Cycles with the bus clock of AXI1 on, busy or not")
ETHOSU_EVENT(ext_enabled_cycles, 0x18c, -1, 90, PORT_IDLE,
	     "Cycles with the bus clock of the EXT ports on, busy or not")
ETHOSU_EVENT(axi1_rd_stall_limit, 0x18e, 71, -1, PORT,
	     "Cycles at the limit of reads in flight on AXI1")
ETHOSU_EVENT(ext_rd_stall_limit, 0x18e, -1, 91, PORT,
	     "Cycles at the limit of reads in flight on the EXT ports")
ETHOSU_EVENT(axi1_wr_stall_limit, 0x18f, 72, -1, PORT,
	     "Cycles at the limit of writes in flight on AXI1")
ETHOSU_EVENT(ext_wr_stall_limit, 0x18f, -1, 92, PORT,
	     "Cycles at the limit of writes in flight on the EXT ports")
ETHOSU_EVENT(ecc_sb1, 0x1b1, 73, -1, CORE, "Errors in shared buffer bank 1, corrected or not")
ETHOSU_EVENT(sram0_rd_trans_accepted, 0x200, -1, 93, PORT, "Read bursts started on SRAM port 0")
ETHOSU_EVENT(sram0_rd_trans_completed, 0x201, -1, 94, PORT, "Read bursts finished on SRAM port 0")
ETHOSU_EVENT(sram0_rd_data_beat_received, 0x202, -1, 95, PORT, "Data beats read from SRAM port 0")
ETHOSU_EVENT(sram0_rd_tran_req_stalled, 0x203, -1, 96, PORT,
	     "Cycles a read request waits for SRAM port 0")
ETHOSU_EVENT(sram0_wr_trans_accepted, 0x204, -1, 97, PORT, "Write bursts started on SRAM port 0")
ETHOSU_EVENT(sram0_wr_trans_completed_m, 0x205, -1, 98, PORT,
	     "Write bursts finished on SRAM port 0 (the _m is undocumented)")
ETHOSU_EVENT(sram0_wr_trans_completed_s, 0x206, -1, 99, PORT,
	     "Write bursts finished on SRAM port 0 (the _s is undocumented)")
ETHOSU_EVENT(sram0_wr_data_beat_written, 0x207, -1, 100, PORT, "Data beats written to SRAM port 0")
ETHOSU_EVENT(sram0_wr_tran_req_stalled, 0x208, -1, 101, PORT,
	     "Cycles a write request waits for SRAM port 0")
ETHOSU_EVENT(sram0_wr_data_beat_stalled, 0x209, -1, 102, PORT,
	     "Cycles write data waits for SRAM port 0")
ETHOSU_EVENT(sram0_enabled_cycles, 0x20c, -1, 103, PORT_IDLE,
	     "Cycles with the bus clock of SRAM port 0 on, busy or not")
ETHOSU_EVENT(sram0_rd_stall_limit, 0x20e, -1, 104, PORT,
	     "Cycles at the limit of reads in flight on SRAM port 0")
ETHOSU_EVENT(sram0_wr_stall_limit, 0x20f, -1, 105, PORT,
	     "Cycles at the limit of writes in flight on SRAM port 0")
ETHOSU_EVENT(sram1_rd_trans_accepted, 0x210, -1, 106, PORT, "Read bursts started on SRAM port 1")
ETHOSU_EVENT(sram1_rd_trans_completed, 0x211, -1, 107, PORT, "Read bursts finished on SRAM port 1")
ETHOSU_EVENT(sram1_rd_data_beat_received, 0x212, -1, 108, PORT, "Data beats read from SRAM port 1")
ETHOSU_EVENT(sram1_rd_tran_req_stalled, 0x213, -1, 109, PORT,
	     "Cycles a read request waits for SRAM port 1")
ETHOSU_EVENT(sram1_wr_trans_accepted, 0x214, -1, 110, PORT, "Write bursts started on SRAM port 1")
ETHOSU_EVENT(sram1_wr_trans_completed_m, 0x215, -1, 111, PORT,
	     "Write bursts finished on SRAM port 1 (the _m is undocumented)")
ETHOSU_EVENT(sram1_wr_trans_completed_s, 0x216, -1, 112, PORT,
	     "Write bursts finished on SRAM port 1 (the _s is undocumented)")
ETHOSU_EVENT(sram1_wr_data_beat_written, 0x217, -1, 113, PORT, "Data beats written to SRAM port 1")
ETHOSU_EVENT(sram1_wr_tran_req_stalled, 0x218, -1, 114, PORT,
	     "Cycles a write request waits for SRAM port 1")
ETHOSU_EVENT(sram1_wr_data_beat_stalled, 0x219, -1, 115, PORT,
	     "Cycles write data waits for SRAM port 1")
ETHOSU_EVENT(sram1_enabled_cycles, 0x21c, -1, 116, PORT_IDLE,
	     "Cycles with the bus clock of SRAM port 1 on, busy or not")
ETHOSU_EVENT(sram1_rd_stall_limit, 0x21e, -1, 117, PORT,
	     "Cycles at the limit of reads in flight on SRAM port 1")
ETHOSU_EVENT(sram1_wr_stall_limit, 0x21f, -1, 118, PORT,
	     "Cycles at the limit of writes in flight on SRAM port 1")
ETHOSU_EVENT(sram2_rd_trans_accepted, 0x220, -1, 119, PORT, "Read bursts started on SRAM port 2")
ETHOSU_EVENT(sram2_rd_trans_completed, 0x221, -1, 120, PORT, "Read bursts finished on SRAM port 2")
ETHOSU_EVENT(sram2_rd_data_beat_received, 0x222, -1, 121, PORT, "Data beats read from SRAM port 2")
ETHOSU_EVENT(sram2_rd_tran_req_stalled, 0x223, -1, 122, PORT,
	     "Cycles a read request waits for SRAM port 2")
ETHOSU_EVENT(sram2_wr_trans_accepted, 0x224, -1, 123, PORT, "Write bursts started on SRAM port 2")
ETHOSU_EVENT(sram2_wr_trans_completed_m, 0x225, -1, 124, PORT,
	     "Write bursts finished on SRAM port 2 (the _m is undocumented)")
ETHOSU_EVENT(sram2_wr_trans_completed_s, 0x226, -1, 125, PORT,
	     "Write bursts finished on SRAM port 2 (the _s is undocumented)")
ETHOSU_EVENT(sram2_wr_data_beat_written, 0x227, -1, 126, PORT, "Data beats written to SRAM port 2")
ETHOSU_EVENT(sram2_wr_tran_req_stalled, 0x228, -1, 127, PORT,
	     "Cycles a write request waits for SRAM port 2")
ETHOSU_EVENT(sram2_wr_data_beat_stalled, 0x229, -1, 128, PORT,
	     "Cycles write data waits for SRAM port 2")
ETHOSU_EVENT(sram2_enabled_cycles, 0x22c, -1, 129, PORT_IDLE,
	     "Cycles with the bus clock of SRAM port 2 on, busy or not")
ETHOSU_EVENT(sram2_rd_stall_limit, 0x22e, -1, 130, PORT,
	     "Cycles at the limit of reads in flight on SRAM port 2")
ETHOSU_EVENT(sram2_wr_stall_limit, 0x22f, -1, 131, PORT,
	     "Cycles at the limit of writes in flight on SRAM port 2")
ETHOSU_EVENT(sram3_rd_trans_accepted, 0x230, -1, 132, PORT, "Read bursts started on SRAM port 3")
ETHOSU_EVENT(sram3_rd_trans_completed, 0x231, -1, 133, PORT, "Read bursts finished on SRAM port 3")
ETHOSU_EVENT(sram3_rd_data_beat_received, 0x232, -1, 134, PORT, "Data beats read from SRAM port 3")
ETHOSU_EVENT(sram3_rd_tran_req_stalled, 0x233, -1, 135, PORT,
	     "Cycles a read request waits for SRAM port 3")
ETHOSU_EVENT(sram3_wr_trans_accepted, 0x234, -1, 136, PORT, "Write bursts started on SRAM port 3")
ETHOSU_EVENT(sram3_wr_trans_completed_m, 0x235, -1, 137, PORT,
	     "Write bursts finished on SRAM port 3 (the _m is undocumented)")
ETHOSU_EVENT(sram3_wr_trans_completed_s, 0x236, -1, 138, PORT,
	     "Write bursts finished on SRAM port 3 (the _s is undocumented)")
ETHOSU_EVENT(sram3_wr_data_beat_written, 0x237, -1, 139, PORT, "Data beats written to SRAM port 3")
ETHOSU_EVENT(sram3_wr_tran_req_stalled, 0x238, -1, 140, PORT,
	     "Cycles a write request waits for SRAM port 3")
ETHOSU_EVENT(sram3_wr_data_beat_stalled, 0x239, -1, 141, PORT,
	     "Cycles write data waits for SRAM port 3")
ETHOSU_EVENT(sram3_enabled_cycles, 0x23c, -1, 142, PORT_IDLE,
	     "Cycles with the bus clock of SRAM port 3 on, busy or not")
ETHOSU_EVENT(sram3_rd_stall_limit, 0x23e, -1, 143, PORT,
	     "Cycles at the limit of reads in flight on SRAM port 3")
ETHOSU_EVENT(sram3_wr_stall_limit, 0x23f, -1, 144, PORT,
	     "Cycles at the limit of writes in flight on SRAM port 3")
ETHOSU_EVENT(ext0_rd_trans_accepted, 0x280, -1, 145, PORT, "Read bursts started on EXT port 0")
ETHOSU_EVENT(ext0_rd_trans_completed, 0x281, -1, 146, PORT, "Read bursts finished on EXT port 0")
ETHOSU_EVENT(ext0_rd_data_beat_received, 0x282, -1, 147, PORT, "Data beats read from EXT port 0")
ETHOSU_EVENT(ext0_rd_tran_req_stalled, 0x283, -1, 148, PORT,
	     "Cycles a read request waits for EXT port 0")
ETHOSU_EVENT(ext0_wr_trans_accepted, 0x284, -1, 149, PORT, "Write bursts started on EXT port 0")
ETHOSU_EVENT(ext0_wr_trans_completed_m, 0x285, -1, 150, PORT,
	     "Write bursts finished on EXT port 0 (the _m is undocumented)")
ETHOSU_EVENT(ext0_wr_trans_completed_s, 0x286, -1, 151, PORT,
	     "Write bursts finished on EXT port 0 (the _s is undocumented)")
ETHOSU_EVENT(ext0_wr_data_beat_written, 0x287, -1, 152, PORT, "Data beats written to EXT port 0")
ETHOSU_EVENT(ext0_wr_tran_req_stalled, 0x288, -1, 153, PORT,
	     "Cycles a write request waits for EXT port 0")
ETHOSU_EVENT(ext0_wr_data_beat_stalled, 0x289, -1, 154, PORT,
	     "Cycles write data waits for EXT port 0")
ETHOSU_EVENT(ext0_enabled_cycles, 0x28c, -1, 155, PORT_IDLE,
	     "Cycles with the bus clock of EXT port 0 on, busy or not")
ETHOSU_EVENT(ext0_rd_stall_limit, 0x28e, -1, 156, PORT,
	     "Cycles at the limit of reads in flight on EXT port 0")
ETHOSU_EVENT(ext0_wr_stall_limit, 0x28f, -1, 157, PORT,
	     "Cycles at the limit of writes in flight on EXT port 0")
ETHOSU_EVENT(ext1_rd_trans_accepted, 0x290, -1, 158, PORT, "Read bursts started on EXT port 1")
ETHOSU_EVENT(ext1_rd_trans_completed, 0x291, -1, 159, PORT, "Read bursts finished on EXT port 1")
ETHOSU_EVENT(ext1_rd_data_beat_received, 0x292, -1, 160, PORT, "Data beats read from EXT port 1")
ETHOSU_EVENT(ext1_rd_tran_req_stalled, 0x293, -1, 161, PORT,
	     "Cycles a read request waits for EXT port 1")
ETHOSU_EVENT(ext1_wr_trans_accepted, 0x294, -1, 162, PORT, "Write bursts started on EXT port 1")
ETHOSU_EVENT(ext1_wr_trans_completed_m, 0x295, -1, 163, PORT,
	     "Write bursts finished on EXT port 1 (the _m is undocumented)")
ETHOSU_EVENT(ext1_wr_trans_completed_s, 0x296, -1, 164, PORT,
	     "Write bursts finished on EXT port 1 (the _s is undocumented)")
ETHOSU_EVENT(ext1_wr_data_beat_written, 0x297, -1, 165, PORT, "Data beats written to EXT port 1")
ETHOSU_EVENT(ext1_wr_tran_req_stalled, 0x298, -1, 166, PORT,
	     "Cycles a write request waits for EXT port 1")
ETHOSU_EVENT(ext1_wr_data_beat_stalled, 0x299, -1, 167, PORT,
	     "Cycles write data waits for EXT port 1")
ETHOSU_EVENT(ext1_enabled_cycles, 0x29c, -1, 168, PORT_IDLE,
	     "Cycles with the bus clock of EXT port 1 on, busy or not")
ETHOSU_EVENT(ext1_rd_stall_limit, 0x29e, -1, 169, PORT,
	     "Cycles at the limit of reads in flight on EXT port 1")
ETHOSU_EVENT(ext1_wr_stall_limit, 0x29f, -1, 170, PORT,
	     "Cycles at the limit of writes in flight on EXT port 1")
